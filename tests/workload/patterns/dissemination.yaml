# The test learns from 6 12 24 48 ranks, and checks the model on 300 ranks.
steps:
  - repeat: ceil(log2(ranks))
    as: level
    steps:
      - sendrecv: { to: (rank + 2^level) % ranks, from: (rank - 2^level) % ranks, bytes: 64 }
