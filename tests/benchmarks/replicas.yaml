# One step of Llama 3 70B, with 16 micro-batches for each replica on any number of GPUs.
ranks: 512
transformer:
  model: llama3-70b
  sequence: 4096
  batch: { global: ranks / 32 * 16 }
  parallel: { tensor: 8, pipeline: 4 }
