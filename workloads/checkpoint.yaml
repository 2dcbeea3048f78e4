# A checkpoint with no computation: every rank writes its state in consecutive calls, and waits until it is stored.
name: checkpoint
ranks: 512
ranks_per_node: 8

params:
  state: 256 MiB                                 # per rank
  call: 16 MiB
  ranks_per_file: ranks                          # 1 gives one file per rank

steps:
  - write:
      file: checkpoint
      index: floor(rank / ranks_per_file)
      offset: rank % ranks_per_file * state
      bytes: state
      call_size: call
  - sync: { file: checkpoint, index: floor(rank / ranks_per_file) }
  - barrier
