# Mixtral 8x7B (Jiang et al., 2024).
{ layers: 32, hidden: 4096, ffn: 14336, gated: true, heads: 32, kv_heads: 8, vocab: 32000, experts: { count: 8, active: 2 } }
