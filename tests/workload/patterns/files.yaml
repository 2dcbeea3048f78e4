# The test learns from 4 8 16 ranks, and checks the model on 64 ranks.
files: { field: { stripe: { size: 4 MiB, count: 4 } } }
steps:
  - read: { file: mesh, shared: true, bytes: 64 MiB / ranks }
  - repeat: 3
    as: step
    steps:
      - compute: { time: 10 ms }
      - write: { file: dump, index: step * ranks + rank, bytes: 4 MiB, call_size: 1 MiB }
      - write: { file: field, shared: true, via: collective, bytes: 1 MiB, call_size: 64 KiB, stride: ranks * 64 KiB }
      - { when: rank % 4 == 0, write: { file: log, bytes: 100 } }
