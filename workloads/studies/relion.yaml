# Illustrative: the abstract of Zhang et al. (ISBRA 2018) names three optimisations of RELION on GPUs, but no numbers.
title: What do RELION's three cures buy, beside more memory or more GPUs?
platform: gpu-cluster
applications:
  relion: { workload: relion, work: 1 }          # the number of particles does not grow with the GPUs

set:
  platform.nodes: 1
  platform.node.gpu.part: v100
  workload.ranks: platform.node.gpus + 1

sweep:                                           # the first design is the unoptimised program
  platform.node.gpus: [4, 8]
  platform.node.gpu.memory.size: [32 GiB, 16 GiB]
  workload.gpu_allocator: [arena, pooled]
  workload.params.lean: [0, 1]
  workload.params.parallel_weights: [0, 1]
