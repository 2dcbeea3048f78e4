# The test learns from 4 8 16 ranks, and checks the model on 61 ranks.
steps:
  - repeat: 5
    steps:
      - compute: { time: 1 s / ranks }
      - sendrecv: { to: (rank + 1) % ranks, from: (rank - 1) % ranks, bytes: 1 MiB / ranks }
      - allreduce: { bytes: 8 }
