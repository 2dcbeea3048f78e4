# Mixtral 8x22B, by Mistral AI.
{ layers: 56, hidden: 6144, ffn: 16384, gated: true, heads: 48, kv_heads: 8, vocab: 32768, experts: { count: 8, active: 2 } }
