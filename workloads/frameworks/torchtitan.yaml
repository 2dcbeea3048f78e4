# PyTorch's torchtitan: FSDP2 on a compiled model. No measured run tests this file, and all its costs are estimates.
defaults: { zero: 3, parallel: { sequence: true } }
searches: [tensor, context, expert, micro, recompute]
overlap: { data: all }
fused: { accumulation: false }
loss: { traffic: 10 B, memory: 8 B }
gpu_software: { launch: { kernel: 20 us, nccl: 80 us } }
host: { micro_batch: 1 ms, step: 10 ms }
