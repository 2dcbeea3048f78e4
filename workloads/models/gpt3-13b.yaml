# GPT-3 13B (Brown et al., 2020), with 5,120 for the paper's width of 5,140, which its 40 heads do not divide.
{ layers: 40, hidden: 5120, heads: 40, vocab: 51200, tied: true }
