# Every rank has its own HDF5 image. The rank either writes the whole image, or opens it and reads square patches
# with a cold or a warm cache.
params: { bytes: 8, repeats: 1, writes: 0, edge: floor(sqrt(bytes / 2) + 0.5) }
datasets:
  data: { shape: [4096, 4096], element: 2, count: ranks }
steps:
  - when: writes
    steps: [write_patch: { dataset: data, index: rank }, sync: { file: data, index: rank }]
    else:
      - { repeat: repeats, read_patch: { dataset: data, index: rank, at: random, shape: [edge, edge] } }
