# The test learns from 9 16 36 ranks, and checks the model on 400 ranks.
params: { side: sqrt(ranks), other: rank % side * side + floor(rank / side) }
groups: { row: { color: floor(rank / side) }, column: { color: rank % side } }
steps:
  - repeat: 4
    steps:
      - allreduce: { bytes: 72000 / side, group: row }
      - { when: other != rank, sendrecv: { to: other, from: other, bytes: 72000 / side } }
      - allgather: { bytes: 800, group: column }
