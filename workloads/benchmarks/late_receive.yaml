# The first rank sends and then pauses. The last rank pauses and then receives. An eager send lets the pauses overlap.
params: { bytes: 8, repeats: 1 }
steps:
  - repeat: repeats
    steps:
      - when: rank == 0
        steps: [send: { to: ranks - 1, bytes: bytes }, sleep: { time: 20 ms }, send: { to: ranks - 1, bytes: 0 }]
      - when: rank == ranks - 1
        steps: [sleep: { time: 20 ms }, recv: { from: 0 }, recv: { from: 0 }]
