# The test learns from 16 32 64 ranks, and checks the model on 512 ranks.
steps:
  - repeat: log2(ranks)
    as: level
    steps:
      - allreduce: { bytes: 4 }
      - sendrecv:
          to: xor(rank, ranks / 2^(level + 1))
          from: xor(rank, ranks / 2^(level + 1))
          bytes: 200 kB
      - compute: { flops: 4e6 }
