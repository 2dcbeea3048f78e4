# The test learns from 32 64 128 ranks, and checks the model on 512 ranks.
steps:
  - repeat: 2
    steps:
      - { when: rank % 8 == 0 and rank > 0, send: { to: 0, bytes: 240 kB } }
      - { when: rank == 0, repeat: ranks / 8 - 1, as: k, recv: { from: 8 * (k + 1) } }
      - bcast: { bytes: 100 }
