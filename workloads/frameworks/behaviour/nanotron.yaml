# Hugging Face's nanotron with FlashAttention-2. The behaviour follows src/nanotron/trainer.py, parallel/ and optim/.
defaults: { zero: 1, parallel: { sequence: true } }
searches: [tensor, pipeline, micro, zero, recompute]
overlap: { tensor: backward, data: unsharded }   # only ZeRO 0 uses DistributedDataParallel
always_allreduces: true
bucket: { parameters: 12.5e6 }                   # 25 MB of gradients in 16 bits
fused: { elementwise: false, accumulation: false }
loss: { traffic: 60 B, memory: 12 B }            # the logits, and two copies in FP32
pipeline: { stages: cost }

# These costs are estimates, from which a fit starts.
gpu_software: { launch: { kernel: 40 us, nccl: 80 us }, speed: { gemm: 1 }, attention_for: ampere }
host: { micro_batch: 1 ms, step: 10 ms }
