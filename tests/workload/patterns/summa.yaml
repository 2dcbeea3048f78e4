# The test learns from 16 36 64 ranks, and checks the model on 256 ranks.
params: { side: sqrt(ranks) }
groups: { row: { color: floor(rank / side) }, column: { color: rank % side } }
steps:
  - repeat: side
    as: k
    steps:
      - bcast: { bytes: 147456000 / ranks, root: k, group: row }
      - bcast: { bytes: 147456000 / ranks, root: k, group: column }
      - compute: { flops: 1e11 / side^3 }
