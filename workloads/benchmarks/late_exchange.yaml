# Two ranks exchange messages. Rank 1 probes for the message from rank 0 before it starts its own send.
params: { bytes: 8, repeats: 1 }
steps:
  - repeat: repeats
    steps:
      - barrier
      - { when: rank == 1, probe: { from: 0 } }
      - when: rank < 2
        steps: [irecv: { from: 1 - rank, request: other }, send: { to: 1 - rank, bytes: bytes }, waitall]
