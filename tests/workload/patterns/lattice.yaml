# The test learns from 16 81 256 ranks, and checks the model on 625 ranks.
steps:
  - repeat: 3
    steps:
      - halo: { dims: 4, bytes: 6e6 / ranks^(3/4) }
      - allreduce: { bytes: 16 }
