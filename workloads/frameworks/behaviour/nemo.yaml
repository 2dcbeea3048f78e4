# NVIDIA's NeMo and Megatron Bridge with the settings of their performance recipes: Megatron Core with every overlap
# on. The overlap of tensor parallelism follows transformer_engine/pytorch/module/base.py.
defaults: { zero: 1, parallel: { sequence: true } }
searches: [tensor, pipeline, virtual_stages, context, expert, micro, recompute]
overlap: { tensor: all, data: all }
bucket: { parameters: 40e6, per_replica: 1e6 }
loss: { traffic: 10 B, memory: 4 B }             # one fused kernel, which overwrites the logits
fp32_gradients: false
bf16_weights: false
experts: { once_per_node: true }

# These costs are estimates, from which a fit starts.
gpu_software: { launch: { kernel: 20 us }, speed: { gemm: 1, fp8_gemm: 1, attention: 1, on_blackwell: 1 } }
host: { micro_batch: 200 us, expert_layer: 3 ms, step: 10 ms }
