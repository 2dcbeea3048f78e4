# The topology and the kind of file system that no shipped platform has.
nodes: 64
node: { cpu: { cores: 16, speed: 10 GFLOP/s } }
network: { topology: torus, dimensions: 32, nodes_per_router: 2, parallel_links: 2, link: { bandwidth: 10 GB/s, latency: 1 us } }
mpiio: { library: romio, buffer: 4 MiB }
storage: { model: sharded, servers: 4, target: { read: 2 GB/s, write: 1 GB/s }, link: { burst: 8 kB } }
