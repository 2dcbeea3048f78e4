# A VAST system that NERSC evaluated, mounted through NFS over RDMA.
nodes: 8
node:
  cpu: { cores: 16, speed: 30 GFLOP/s }
  memory: { size: 128 GB, bandwidth: 100 GB/s }
  nics: 2
network: { topology: star, link: { bandwidth: 100 Gb/s, latency: 1 us } }
storage:
  model: nfs
  servers: 8
  target: { read: 5 GB/s, write: 625 MB/s, iops: 50000, latency: 1 ms }

sources:
  nodes: estimate, the largest run
  node: estimate
  network: estimate
  storage: estimate, one enclosure with a rated 40 GB/s for reads and 5 GB/s for writes, over eight servers
