# The test learns from 8 27 64 ranks, and checks the model on 360 ranks.
steps:
  - repeat: 20
    steps:
      - compute: { time: 2 ms, jitter: 0.05 }
      - halo: { dims: 3, bytes: 80000 }
      - { every: 10, write: { file: state, shared: true, bytes: 1 MiB } }
