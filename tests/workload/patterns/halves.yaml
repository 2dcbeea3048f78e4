# The test learns from 8 16 32 ranks, and checks the model on 200 ranks.
groups: { half: { color: rank < ranks / 2 } }
steps:
  - repeat: 5
    steps:
      - sendrecv: { to: (half.rank + 1) % half.size, from: (half.rank - 1) % half.size, bytes: 5000, group: half }
      - allreduce: { bytes: 24, group: half }
      - when: rank < ranks / 2
        steps: [compute: { flops: 2e6 }, send: { to: rank + ranks / 2, bytes: 300 }]
        else: [compute: { flops: 1e6 }, recv: { from: rank - ranks / 2 }]
