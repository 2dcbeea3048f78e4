# Each rank in the first half streams 64 messages to its partner in the second half, which then replies.
params: { bytes: 8, repeats: 1, half: floor(ranks / 2) }
steps:
  - repeat: repeats
    steps:
      - when: rank < half
        steps:
          - { repeat: 64, steps: [isend: { to: rank + half, bytes: bytes, request: window }] }
          - waitall
          - recv: { from: rank + half }
      - when: rank >= half and rank < 2 * half
        steps:
          - { repeat: 64, steps: [irecv: { from: rank - half, request: window }] }
          - waitall
          - send: { to: rank - half, bytes: 4 }
