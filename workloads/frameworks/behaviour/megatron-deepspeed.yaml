# Megatron-DeepSpeed, a fork of the Megatron-LM of 2021. The behaviour follows megatron/model/transformer.py and
# fused_softmax.py, and core/tensor_parallel/.
defaults: { zero: 0, attention: unfused, precision: fp16 }
searches: [tensor, pipeline, micro, zero, recompute]
overlap: { tensor: none, data: none }
fused: { accumulation: false }
dropout: true
loss: { traffic: 52 B, memory: 6 B }
pipeline: { scatters: true }

# These costs are estimates, from which a fit starts.
gpu_software: { launch: { kernel: 40 us, nccl: 80 us }, speed: { gemm: 1 }, attention_for: ampere }
host: { micro_batch: 1 ms, step: 10 ms }
