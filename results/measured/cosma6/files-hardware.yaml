# COSMA6 at Durham, with its Lustre file system.
nodes: 574
node:
  cpu: { cores: 16, sockets: 2, speed: 20.8 GFLOP/s }
  memory: { size: 128 GB, bandwidth: 102.4 GB/s, latency: 300 ns }
network: { topology: star, link: { bandwidth: 40 Gb/s, latency: 500 ns } }
storage:
  model: lustre
  servers: 8
  targets_per_server: 15
  target: { read: 1 GB/s, write: 1 GB/s }

sources:
  nodes: estimate
  node: estimate, the nodes of COSMA5
  network: datasheet, ARCHER-CSE/parallel-io, with one switch in place of the fabric
  network.link.latency: estimate
  storage: datasheet, ARCHER-CSE/parallel-io; 8 servers with 120 targets
  storage.target: estimate, before any fit
