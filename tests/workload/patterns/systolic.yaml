# The test learns from 4 8 16 ranks, and checks the model on 50 ranks.
steps:
  - repeat: 3
    steps:
      - repeat: ranks - 1
        steps:
          - sendrecv: { to: (rank + 1) % ranks, from: (rank - 1) % ranks, bytes: 640000 / ranks }
          - compute: { flops: 1e10 / ranks^2 }
      - allreduce: { bytes: 8 }
