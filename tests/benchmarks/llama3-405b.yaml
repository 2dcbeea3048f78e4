# One step of Llama 3 405B, on 16,384 H100s.
ranks: 16384
transformer:
  model: llama3-405b
  framework: nemo
  sequence: 8192
  batch: { global: 2048 }
  parallel: { tensor: 8, pipeline: 16, virtual_stages: 8 }
