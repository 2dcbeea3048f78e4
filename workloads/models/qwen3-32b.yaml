# Qwen3-32B (Yang et al., 2025).
{ layers: 64, hidden: 5120, ffn: 25600, gated: true, heads: 64, kv_heads: 8, head_dim: 128, vocab: 151936 }
