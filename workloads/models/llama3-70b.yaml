# Llama 3, 3.1 and 3.3 70B (Grattafiori et al., 2024).
{ layers: 80, hidden: 8192, ffn: 28672, gated: true, heads: 64, kv_heads: 8, vocab: 128256 }
