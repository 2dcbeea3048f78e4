# The test learns from 8 16 32 64 ranks, and checks the model on 500 ranks.
params: { levels: ceil(log2(ranks)) }
steps:
  - repeat: 2
    steps:
      - compute: { flops: 1e6 }
      - repeat: levels
        as: k
        steps:
          - { when: rank % 2^(k + 1) == 2^k, send: { to: rank - 2^k, bytes: 1000 } }
          - { when: rank % 2^(k + 1) == 0 and rank + 2^k < ranks, recv: { from: rank + 2^k } }
      - bcast: { bytes: 1000 }
