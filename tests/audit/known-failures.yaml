# Faults that the audit finds in a model, by property. Each is a regular expression for its cases, with its cause.
# The audit fails when one of them no longer occurs, so the change that fixes a model removes its lines.
agreement on files:
  chaotic loop .* --exact: >-
    Ranks that never wait for each other drift apart in a shared file. Which of them meet at a target and at its locks then
    depends on the last digit of a time, and the two solvers round differently. Differences of up to 5% are excused.
  loop 27 --exact: >-
    The same cause, 1.8% apart. Here the order turns on calls that end at the same instant, which a small change of a latency
    does not separate.
faster hardware:
  (dgx-.*|gb200-nvl72|gpu-cluster) storage.metadata.rate interleaved writes: >-
    The first writer of a region takes its lock without a conflict, so the order in which the opens return decides how many
    writes conflict.
advice:
  (archer2 collective write|(juwels-booster|torus-sharded) many writers of few stripes|every-key (metadata|file read into a GPU)): >-
    A second limit is as tight as the first, so the change alone gains less than 1%. `forerun run` tries it and does not print it.
  every-key (interleaved writes|wide file|large file): >-
    The run uses few targets because it moves little data, so more stripes gain nothing. `forerun run` tries that and does not print it.
