# The test learns from 15 31 63 ranks, and checks the model on 500 ranks.
steps:
  - repeat: 3
    steps:
      - { when: 2 * rank + 1 < ranks, recv: { from: 2 * rank + 1 } }
      - { when: 2 * rank + 2 < ranks, recv: { from: 2 * rank + 2 } }
      - compute: { flops: 1e6 }
      - { when: rank > 0, send: { to: floor((rank - 1) / 2), bytes: 512 } }
      - barrier
