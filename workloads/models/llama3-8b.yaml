# Llama 3 and 3.1 8B (Grattafiori et al., 2024).
{ layers: 32, hidden: 4096, ffn: 14336, gated: true, heads: 32, kv_heads: 8, vocab: 128256 }
