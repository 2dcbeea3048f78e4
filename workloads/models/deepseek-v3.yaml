# DeepSeek-V3 (DeepSeek-AI, 2024), without its extra layer for multi-token prediction.
layers: 61
hidden: 7168
ffn: 18432
gated: true
heads: 128
head_dim: 192
vocab: 129280
latent: { query_rank: 1536, kv_rank: 512, rotary_dim: 64, value_dim: 128 }
experts: { count: 256, active: 8, ffn: 2048, shared_ffn: 2048, dense_layers: 3 }
