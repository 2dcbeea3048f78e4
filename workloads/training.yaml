# Pre-training of Llama 3 8B in bf16, with its weights sharded over all GPUs and its tokens read from the file system.
name: training
ranks: 64
ranks_per_gpu: 1

params:
  batch: 256                                     # sequences in one step, which are rounded up to a multiple of the ranks
  iterations: 10

transformer:
  model: llama3-8b
  framework: nemo
  sequence: 4096
  batch: { global: ceil(batch / ranks) * ranks }
  zero: 3
  steps: iterations
  data: { workers: 2 }
  tokens: 1e12
