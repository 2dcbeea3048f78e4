# One step of the pre-training of Llama 3 70B in fp8, in the layout of NVIDIA's benchmark for H100s.
name: llama3-70b
ranks: 64

transformer:
  model: llama3-70b
  framework: nemo
  precision: fp8
  sequence: 8192
  batch: { global: 144, micro: 1 }
  parallel: { tensor: 4, pipeline: 8, virtual_stages: 5 }
  tokens: 1e12
