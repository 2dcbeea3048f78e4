# Qwen3-30B-A3B (Yang et al., 2025).
{ layers: 48, hidden: 2048, gated: true, heads: 32, kv_heads: 4, head_dim: 128, vocab: 151936,
  experts: { count: 128, active: 8, ffn: 768 } }
