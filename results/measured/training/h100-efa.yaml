# Hugging Face's cluster of H100s, with 3,200 Gb/s of AWS's EFA in each node. No benchmark of its network is given.
extends: dgx-h100-pod
nccl: { link_efficiency: 0.4 }
sources:
  nccl.link_efficiency: estimate, the best of three values for the steps of nanotron without a pipeline
