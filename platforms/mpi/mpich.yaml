# MPICH 4.0. The rules use the thresholds in maint/tuning/coll/mpir/generic.json for commutative operations on 8-byte
# elements. Flat algorithms replace MPICH's node-aware scan, large ibcast and large ireduce. Not modelled: the intra-node
# step that the ch4 device adds around allreduce, reduce and the smaller broadcasts.
eager_limit: 16 KiB                  # datasheet: the default of libfabric's rxm provider
shared_memory_eager_limit: 16 KiB    # estimate
overhead: 250 ns                     # estimate
header: 0 B                          # estimate: included in the link's bandwidth
handshake: true
charge_reductions: true
lockstep_from: 2048

collectives:
  barrier: node_aware
  ibarrier: dissemination
  bcast:
    - { when: ranks < 8 or bytes <= 12 KiB, use: binomial }
    - { when: ranks == 2^floor(log2(ranks)) and bytes <= 512 KiB, use: scatter_allgather }
    - scatter_ring
  ibcast:
    - { when: bytes < 12 KiB, use: node_aware }
  reduce:
    - { when: bytes <= 2 KiB or bytes < 8 * 2^floor(log2(ranks)), use: binomial }
    - rabenseifner
  ireduce:
    - { when: bytes <= 2 KiB, use: node_aware }
  allreduce:
    - { when: bytes <= 8 or bytes < 8 * 2^floor(log2(ranks)), use: recursive_doubling }
    - rabenseifner
  iallreduce:
    - { when: bytes <= 2 KiB, use: recursive_doubling }
  gather: binomial
  gatherv: linear
  scatter: binomial
  scatterv: linear
  allgather: &allgather
    - { when: ranks == 2^floor(log2(ranks)) and ranks * bytes < 512 KiB, use: recursive_doubling }
    - { when: ranks * bytes < 80 KiB, use: bruck }
    - ring
  allgatherv: *allgather
  alltoall:
    - { when: ranks >= 8 and bytes <= 256, use: bruck }
    - { when: bytes <= 32 KiB, use: scattered }
    - pairwise
  ialltoall:
    - { when: ranks >= 8 and bytes <= 2 KiB, use: bruck }
  alltoallv: scattered
  reduce_scatter:
    - { when: bytes < 512 KiB, use: recursive_halving }
    - pairwise
  reduce_scatter_block:
    - { when: ranks * bytes < 512 KiB, use: recursive_halving }
    - pairwise
  scan: recursive_doubling
  exscan: recursive_doubling
