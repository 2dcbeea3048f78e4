# A pseudo-spectral solver on GPUs: 3-D transforms of a cube that is split into pencils. It scales strongly: the size of
# the cube is fixed. The number of ranks must be a multiple of `row_size`.
name: spectral
ranks: 64
ranks_per_gpu: 1

params:
  n: 2048                                        # cells along one edge of the whole cube
  bytes: 16 * n^3 / ranks                        # size of one rank's complex doubles
  row_size: 8
  transforms: 20

memory: { gpu: 4 * bytes }

groups:
  row: { color: floor(rank / row_size) }
  column: { color: rank % row_size }

steps:
  - repeat: transforms
    steps:
      - kernel: { name: fft, flops: 15 * log2(n) * bytes / 16, bytes: 6 * bytes, jitter: 0.02 }
      - alltoall: { bytes: bytes / row.size, group: row }
      - alltoall: { bytes: bytes / column.size, group: column }
