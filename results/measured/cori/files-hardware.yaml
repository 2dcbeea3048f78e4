# The Haswell nodes of Cori at NERSC, with its Lustre file system cscratch1.
nodes: 2388
node:
  cpu: { cores: 32, sockets: 2, speed: 36.8 GFLOP/s }
  memory: { size: 128 GB, bandwidth: 136 GB/s, latency: 300 ns }
network: { topology: star, link: { bandwidth: 10 GB/s, latency: 500 ns } }
storage:
  model: lustre
  servers: 248
  link: { bandwidth: 54.5 Gb/s }
  target: { read: 2.8 GB/s, write: 2.8 GB/s, latency: 1 ms }

sources:
  nodes: estimate
  node: estimate, two E5-2698 v3
  network: estimate, Aries, with one switch in place of the fabric and its LNet routers
  storage: estimate, a rated 700 GB/s over 248 servers with one target and one FDR link each
