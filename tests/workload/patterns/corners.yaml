# The test learns from 16 36 64 ranks, and checks the model on 400 ranks.
params: { side: sqrt(ranks), r: floor(rank / side), c: rank % side }
steps:
  - repeat: 4
    steps:
      - repeat: 9
        as: d
        steps:
          - when: d != 4
            steps:
              - irecv: { from: (r + floor(d / 3) - 1) % side * side + (c + d % 3 - 1) % side, tag: 8 - d }
              - isend: { to: (r + floor(d / 3) - 1) % side * side + (c + d % 3 - 1) % side, tag: d, bytes: 'if(d % 2, 96000 / side, 8)' }
      - waitall
      - compute: { flops: 1e8 / ranks }
