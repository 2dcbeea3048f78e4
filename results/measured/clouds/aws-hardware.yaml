# A cluster of AWS hpc6a, with its Elastic Fabric Adapter. Left out: its storage, and any limit between its racks.
name: aws
nodes: 256
node:
  cpu: { part: epyc-7r13, sockets: 2 }
  memory: { latency: 300 ns }
network: { topology: star, link: { bandwidth: 100 Gb/s, latency: 5 us } }
mpi: { library: openmpi }

sources:
  node: estimate, from memory of the provider's description
  network: estimate, from memory of the same description
