# The Cascade Lake partition of CSD3 at the University of Cambridge. Left out: its other partitions, its Ethernet
# and its file systems.
name: csd3
nodes: 672

node:
  cpu: { part: xeon-8276, sockets: 2 }
  memory: { size: 192 GiB, latency: 300 ns }

network:
  topology: fat-tree
  nodes_per_leaf: 56
  oversubscription: 2.33
  link: { bandwidth: 100 Gb/s, latency: 400 ns }

mpi:
  library: openmpi

sources:
  nodes: estimate, from memory of CSD3's user guide
  node: estimate, from memory of the same guide
  node.memory.latency: estimate, typical of a message through shared memory
  network: estimate, HDR switches of 40 ports, with 28 split for the nodes and 12 for uplinks
  network.link.bandwidth: datasheet, StackHPC's description of its benchmarks (https://github.com/stackhpc/hpc-tests)
  mpi: estimate, one of the libraries that the site offers
