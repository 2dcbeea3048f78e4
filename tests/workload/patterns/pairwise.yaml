# The test learns from 4 8 16 ranks, and checks the model on 50 ranks.
steps:
  - repeat: 2
    steps:
      - repeat: ranks - 1
        as: k
        steps:
          - sendrecv: { to: (rank + k + 1) % ranks, from: (rank - k - 1) % ranks, bytes: 64e6 / ranks^2 }
      - compute: { flops: 1e9 / ranks }
