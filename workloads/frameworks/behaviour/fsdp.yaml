# PyTorch's FSDP in eager mode, as MosaicML's Composer ran it in 2023, with the Triton kernels of the first
# FlashAttention. For compiled models with current kernels, use torchtitan.
defaults: { zero: 3 }
searches: [micro, recompute]
overlap: { data: all }
fused: { elementwise: false, accumulation: false }
loss: { traffic: 20 B, memory: 4 B }             # one fused kernel, and the metrics
fp32_gradients: false
short_micro_batch: true

# These costs are estimates, from which a fit starts.
gpu_software: { launch: { kernel: 40 us }, speed: { gemm: 1, attention: 1 }, attention_for: ampere }
host: { micro_batch: 1 ms, step: 10 ms }
