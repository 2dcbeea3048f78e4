# Qwen3-235B-A22B (Yang et al., 2025).
{ layers: 94, hidden: 4096, gated: true, heads: 64, kv_heads: 4, head_dim: 128, vocab: 151936,
  experts: { count: 128, active: 8, ffn: 1536 } }
