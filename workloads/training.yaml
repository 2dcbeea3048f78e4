# Data-parallel training: each step reads a batch, computes gradients and sums them. The global batch size does not
# depend on the number of ranks.
name: training
ranks: 64
ranks_per_gpu: 1

params:
  weights: 1 GB
  batch: 4096                                    # samples in one step, over all ranks
  samples: batch / ranks
  iterations: 10

memory: { gpu: 16 * weights + samples * 200 MB }

steps:
  - repeat: iterations
    steps:
      - read: { file: samples, bytes: samples * 2 MB }
      - copy: { bytes: samples * 2 MB, to: gpu }
      - kernel: { name: gradients, flops: samples * 0.3 TFLOP, jitter: 0.02 }
      - allreduce: { bytes: weights }
