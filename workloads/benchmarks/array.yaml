# Every rank holds one cube of a 3-D array of doubles. All ranks write or read the array together, as in benchio.
params: { bytes: 8, repeats: 1, writes: 1, edge: 'max(1, floor((bytes / 8)^(1 / 3) + 0.5))' }
datasets:
  data: { format: raw, shape: [edge, edge, edge], per_rank: true, element: 8 }
steps:
  - when: writes
    write_patch: { dataset: data, at: own_fortran, collective: true }
    else: [read_patch: { dataset: data, at: own_fortran, collective: true }]
