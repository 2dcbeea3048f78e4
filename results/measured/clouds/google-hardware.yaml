# A cluster of Google c2d, over TCP. Left out: its storage, and any limit between its racks.
name: google
nodes: 256
node:
  cpu: { part: epyc-7b13, sockets: 2 }
  memory: { latency: 300 ns }
network: { topology: star, link: { bandwidth: 32 Gb/s, latency: 10 us } }
mpi: { library: openmpi }

sources:
  node: estimate, from memory of the provider's description
  network: estimate, from memory of the same description
