# Every rank sends to the next rank and receives from the previous rank.
params: { bytes: 8, repeats: 1 }
steps:
  - repeat: repeats
    steps: [sendrecv: { to: (rank + 1) % ranks, from: (rank - 1) % ranks, bytes: bytes }]
