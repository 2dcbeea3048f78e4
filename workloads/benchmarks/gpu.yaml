# The template for nccl-tests and the CUDA benchmark. forerun substitutes one step, or a few concurrent steps.
ranks: 1
ranks_per_gpu: 1
params: { bytes: 1 MiB, repeats: 1 }
steps:
  - repeat: repeats
    steps: [nccl_allreduce: { bytes: bytes }]
