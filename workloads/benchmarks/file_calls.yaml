# Every rank reads or writes blocks of one size, sequentially or at random, in its own file or in a shared file.
# Each repeat is `joined` calls in a row.
params: { bytes: 4096, repeats: 1, joined: 1, writes: 0, shared: 0, strided: 0, scattered: 0, syncs: 1 }
steps:
  - repeat: repeats
    as: call
    steps:
      - when: writes
        write: &access
          file: data
          index: &file (1 - shared) * rank
          offset:
            bytes * (scattered * floor(random * 1e6) + shared * strided * (call * ranks + rank)
            + (1 - scattered) * (1 - strided) * (shared * rank * 1e4 + call) * joined)
          bytes: bytes * joined
          call_size: bytes
          join: joined
        else: [read: *access]
  - { when: writes and syncs, sync: { file: data, index: *file } }
