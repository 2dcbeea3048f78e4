# The Lustre cluster of the OPRAEL study, which does not describe its hardware.
nodes: 16
node:
  cpu: { cores: 32, speed: 20 GFLOP/s }
  memory: { size: 64 GB, bandwidth: 100 GB/s }
network: { topology: star, link: { bandwidth: 100 Gb/s, latency: 1 us } }
storage:
  model: lustre
  servers: 8
  targets_per_server: 4
  target: { read: 1 GB/s, write: 1 GB/s }

sources:
  nodes: estimate, the largest run
  node: estimate
  network: estimate
  storage: estimate, with as many targets as the widest run has stripes
