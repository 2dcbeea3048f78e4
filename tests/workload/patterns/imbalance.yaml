# The test learns from 8 16 32 ranks, and checks the model on 256 ranks.
steps:
  - repeat: 10
    steps:
      - compute: { time: 'if(rank == 0, 3 ms, 1 ms)' }
      - allreduce: { bytes: 8 }
      - compute: { flops: 1e8 * (1 + rank / ranks) }
      - alltoall: { bytes: 1 MiB / ranks }
