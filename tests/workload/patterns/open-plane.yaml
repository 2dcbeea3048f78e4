# The test learns from 9 16 36 64 ranks, and checks the model on 600 ranks.
params: { a: 'dims(ranks, 2, 0)', b: 'dims(ranks, 2, 1)' }
steps:
  - repeat: 12
    steps:
      - halo: { dims: 2, bytes: [28800 / b, 28800 / a], periodic: false, request: faces }
      - compute: { flops: 1e9 / ranks }
      - wait: { request: faces }
      - compute: { flops: 1e7 / sqrt(ranks) }
      - { every: 4, allreduce: { bytes: 16 } }
