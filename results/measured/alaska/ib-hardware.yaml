# StackHPC's alaska cluster on its EDR InfiniBand. Left out: its file system.
name: alaska-ib
nodes: 16
node:
  cpu: { part: xeon-e5-2683v4, sockets: 2 }
  memory: { latency: 300 ns }
network: { topology: star, link: { bandwidth: 100 Gb/s, latency: 400 ns } }
mpi: { library: openmpi }

sources:
  node.cpu: datasheet, stackhpc/hpc-tests
  node.memory: estimate, typical of a message through shared memory
  network.link.bandwidth: datasheet, stackhpc/hpc-tests
  network.link.latency: estimate
