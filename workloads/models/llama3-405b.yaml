# Llama 3.1 405B (Grattafiori et al., 2024).
{ layers: 126, hidden: 16384, ffn: 53248, gated: true, heads: 128, kv_heads: 8, vocab: 128256 }
