# NVIDIA's Megatron-LM with Transformer Engine, with the distributed optimiser and sequence parallelism, which are
# flags there, and without its optional overlaps. The behaviour follows
# megatron/core/tensor_parallel/layers.py and cross_entropy.py, pipeline_parallel/schedules.py and distributed/.
defaults: { zero: 1, parallel: { sequence: true } }
searches: [tensor, pipeline, virtual_stages, context, expert, micro, recompute]
overlap: { tensor: backward, data: none }
bucket: { parameters: 40e6, per_replica: 1e6 }
dropout: true
loss: { traffic: 52 B, memory: 6 B }             # eight passes over logits in FP32

# These costs are estimates, from which a fit starts.
gpu_software: { launch: { kernel: 40 us }, speed: { gemm: 1, on_blackwell: 1 } }
host: { micro_batch: 1 ms, expert_layer: 3 ms, step: 10 ms }
