# Each rank in the first half and its partner in the second half stream 64 messages to each other.
params: { bytes: 8, repeats: 1, half: floor(ranks / 2), partner: (rank + half) % (2 * half) }
steps:
  - when: rank < 2 * half
    repeat: repeats
    steps:
      - { repeat: 64, steps: [irecv: { from: partner, request: window }] }
      - { repeat: 64, steps: [isend: { to: partner, bytes: bytes, request: window }] }
      - waitall
