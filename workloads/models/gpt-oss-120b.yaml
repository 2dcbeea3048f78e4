# gpt-oss-120b (OpenAI, 2025).
{ layers: 36, hidden: 2880, gated: true, heads: 64, kv_heads: 8, head_dim: 64, vocab: 201088,
  window: { size: 128, full_every: 2 }, experts: { count: 128, active: 4, ffn: 2880 } }
