# Every rank creates, stats or removes empty files. The ranks use different files, unless `same` is 1.
params: { repeats: 1, creates: 0, removes: 0, same: 0 }
files: { data: { directory: own } }
steps:
  - repeat: repeats
    as: call
    steps:
      - when: creates
        steps: [create: &file { file: data, index: same * call + (1 - same) * (call * ranks + rank) }, close: *file]
      - { when: removes, unlink: *file }
      - { when: creates + removes == 0, stat: *file }
