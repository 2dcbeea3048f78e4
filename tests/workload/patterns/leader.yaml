# The test learns from 8 16 32 ranks, and checks the model on 200 ranks.
steps:
  - { when: rank == 0, read: { file: input, bytes: 1000 * ranks } }
  - repeat: 4
    steps:
      - when: rank == 0
        steps:
          - { repeat: ranks - 1, as: k, send: { to: k + 1, bytes: 1000 } }
          - { repeat: ranks - 1, as: k, recv: { from: k + 1 } }
          - write: { file: results, bytes: 400 * ranks }
        else:
          - recv: { from: 0 }
          - compute: { time: 5 ms }
          - send: { to: 0, bytes: 400 }
