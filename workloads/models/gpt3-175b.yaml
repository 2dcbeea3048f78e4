# GPT-3 175B (Brown et al., 2020), with the vocabulary that Megatron-LM pads it to.
{ layers: 96, hidden: 12288, heads: 96, vocab: 51200, tied: true }
