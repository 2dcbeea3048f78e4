# Qwen3-8B (Yang et al., 2025).
{ layers: 36, hidden: 4096, ffn: 12288, gated: true, heads: 32, kv_heads: 8, vocab: 151936 }
