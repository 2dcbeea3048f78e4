# The test learns from 64 128 256 ranks, and checks the model on 512 ranks.
steps:
  - barrier
  - compute: { flops: 'if(rank == 0, 6e9, 2e9 * (0.85 + 0.3 * hash(rank)))' }
  - barrier
