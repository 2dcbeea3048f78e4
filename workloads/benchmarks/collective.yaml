# Repeats one collective back to back. Each benchmark replaces the barrier with its own collective.
params: { bytes: 8, repeats: 1 }
steps:
  - repeat: repeats
    steps: [barrier]
