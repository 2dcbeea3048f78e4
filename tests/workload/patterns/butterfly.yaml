# The test learns from 8 16 32 ranks, and checks the model on 512 ranks.
steps:
  - repeat: 3
    steps:
      - repeat: log2(ranks)
        as: level
        steps:
          - sendrecv: { to: 'xor(rank, 2^level)', from: 'xor(rank, 2^level)', bytes: 1 MiB / 2^level }
          - compute: { flops: 1e6 / 2^level }
      - barrier
