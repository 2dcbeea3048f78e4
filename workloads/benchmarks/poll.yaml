# Each rank polls for a message that never arrives.
params: { bytes: 0, repeats: 1 }
steps:
  - repeat: repeats
    steps: [iprobe: { from: any }]
