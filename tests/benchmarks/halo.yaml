# A periodic halo without jitter.
ranks: 4096
ranks_per_node: 4
steps:
  - repeat: 50
    steps:
      - compute: { time: 1 ms }
      - halo: { dims: 3, bytes: 100 kB }
