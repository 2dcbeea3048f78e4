# The test learns from 4 8 16 ranks, and checks the model on 50 ranks.
steps:
  - repeat: 6
    steps:
      - { when: rank > 0, recv: { from: rank - 1 } }
      - compute: { flops: 1e6 }
      - { when: rank < ranks - 1, send: { to: rank + 1, bytes: 4096 } }
