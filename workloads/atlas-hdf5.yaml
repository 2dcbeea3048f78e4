# Trains a neural network to recognise brain areas from scanned sections in HDF5, based on Oden et al. (PDP 2019).
# The paper gives only the access pattern: random patches from a collection of large images. Every value is an estimate.
name: atlas-hdf5
ranks: 4
ranks_per_gpu: 1
params: { sections: 100, patch: 1000, step_time: 125 ms }

datasets:
  section: { shape: [80000, 100000], element: 1 B, count: sections }      # 8 x 10 cm at 1 um

training:
  samples: 1600
  batch: 4
  epochs: 5
  workers: 4
  shuffle: local                                 # each rank keeps its samples, which staging requires
  window: 16
  load:
    - read_patch: { dataset: section, at: random, shape: [patch, patch] }
    - compute: { name: augment, time: 20 ms }
  step:
    - kernel: { time: step_time }
    - allreduce: { bytes: 50 MB }
