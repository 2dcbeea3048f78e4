# A 3-D Jacobi solver on GPUs, with a checkpoint. It scales weakly: the problem size per rank is fixed.
name: stencil
ranks: 256
ranks_per_node: 4                                # one rank per GPU

params:
  n: 512                                         # cells along one edge, on each rank
  cells: n^3
  iterations: 200
  jitter: 0.03

steps:
  - repeat: iterations
    steps:
      - kernel: { name: jacobi, flops: 8 * cells, bytes: 16 * cells, jitter: jitter }
      - halo: { dims: 3, bytes: 8 * n^2 }        # periodic; bytes for each of the six faces
      - allreduce: { bytes: 8 }
      - write: { file: checkpoint, shared: true, bytes: 8 * cells }
        every: 100
