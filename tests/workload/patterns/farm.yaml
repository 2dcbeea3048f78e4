# The test learns from 8 16 32 ranks, and checks the model on 128 ranks.
steps:
  - bcast: { bytes: 4096 }
  - queue: { jobs: 20 * (ranks - 1), request: 2000, reply: 100 }
    steps:
      - read: { file: items, shared: true, offset: job * 4096, bytes: 4096 }
      - compute: { time: 50 ms, jitter: 0.1 }
  - reduce: { bytes: 64 }
