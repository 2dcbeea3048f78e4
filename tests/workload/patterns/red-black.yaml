# The test learns from 8 16 32 ranks, and checks the model on 101 ranks.
steps:
  - repeat: 4
    steps:
      - when: rank % 2 == 0
        steps:
          - { when: rank + 1 < ranks, send: { to: rank + 1, bytes: 800 } }
          - { when: rank + 1 < ranks, recv: { from: rank + 1 } }
          - { when: rank > 0, send: { to: rank - 1, bytes: 800 } }
          - { when: rank > 0, recv: { from: rank - 1 } }
        else:
          - recv: { from: rank - 1 }
          - send: { to: rank - 1, bytes: 800 }
          - { when: rank + 1 < ranks, recv: { from: rank + 1 } }
          - { when: rank + 1 < ranks, send: { to: rank + 1, bytes: 800 } }
      - compute: { flops: 1e6 }
