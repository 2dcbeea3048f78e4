# Puts between fences, and then tasks that each rank fetches and accumulates under a shared lock.
ranks: 1024
ranks_per_node: 16
steps:
  - win_create
  - repeat: 10
    steps:
      - compute: { time: 100 us, jitter: 0.05 }
      - win_fence
      - { repeat: 20, as: k, put: { target: (rank + 7 * k + 1) % ranks, bytes: 4 kB } }
      - win_fence
  - win_lock_all
  - repeat: 100
    as: task
    steps:
      - get: { target: (rank + 17 * task + 1) % ranks, bytes: 8 kB }
      - win_flush_local: { target: (rank + 17 * task + 1) % ranks }
      - compute: { time: 100 us, jitter: 0.3 }
      - accumulate: { target: (rank + 2) % ranks, bytes: 1 kB }
  - win_unlock_all
  - win_free
