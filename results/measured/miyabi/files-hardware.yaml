# Miyabi-G at JCAHPC: GH200 nodes, and Lustre on ten DDN ES400NVX2 appliances.
nodes: 1120
node:
  cpu: { cores: 72, speed: 48 GFLOP/s }
  memory: { size: 120 GB, bandwidth: 500 GB/s }
network: { topology: star, link: { bandwidth: 200 Gb/s, latency: 600 ns } }
storage:
  model: lustre
  servers: 40
  nics: 2
  targets_per_server: 2
  target: { read: 12.5 GB/s, write: 9 GB/s, latency: 200 us }
  request_size: 16 MiB
  metadata: { servers: 4, rate: 100000 op/s }

sources:
  nodes: estimate
  node: estimate
  network: estimate, one NDR200 link for each node, with one switch in place of the fabric
  storage: estimate, a rated 1 TB/s over four servers in each appliance
