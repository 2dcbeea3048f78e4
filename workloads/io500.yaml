# One phase of IO500. The study io500 runs all of them. The phases are shorter than the real ones, but they start with cold
# caches and end with a sync.
name: io500
nodes: 10
ranks_per_node: 16

params:
  mdtest: 0                                      # 0 for IOR
  hard: 0
  writes: 1                                      # 0 reads or stats
  deletes: 0
  segments: 4096                                 # of each rank, in IOR
  files: 64                                      # of each rank, in mdtest

files:
  hard: { stripe: { count: all } }
  own: { directory: own }
  shared: { directory: striped }

steps:
  - when: not(mdtest) and not(hard)
    steps:
      - when: writes
        steps: [write: &easy { file: easy, bytes: segments * 2 MiB, call_size: 2 MiB, join: 256 }, sync: { file: easy }]
        else: [read: *easy]
  - when: not(mdtest) and hard
    steps:
      - when: writes
        steps:
          - write: &hard { file: hard, shared: true, bytes: segments * 47008, call_size: 47008, stride: ranks * 47008, join: 256 }
          - sync: { file: hard, shared: true }
        else: [read: *hard]
  - when: mdtest
    repeat: files
    as: i
    steps:
      - when: hard
        steps:
          - { when: deletes, unlink: &shared { file: shared, index: i * ranks + rank } }
          - { when: not(deletes) and not(writes), stat: *shared }
          - when: not(deletes) and writes
            steps: [write: { file: shared, index: i * ranks + rank, bytes: 3901 }, close: *shared]
        else:
          - { when: deletes, unlink: &own { file: own, index: i * ranks + rank } }
          - { when: not(deletes) and not(writes), stat: *own }
          - { when: not(deletes) and writes, steps: [create: *own, close: *own] }
