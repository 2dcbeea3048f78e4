# The machine has a shared file system on hard disks, and an SSD in each node. Every platform value is an estimate.
title: Which layout keeps the GPUs of a brain atlas fed?
platform: gpu-cluster

set:
  platform.storage:
    servers: 16
    target: { read: 2 GB/s, write: 1.5 GB/s, latency: 1 ms }
    background: 0.3
    client: { cache: 128 GiB }
    scratch: { size: 1.6 TB, read: 3 GB/s, write: 1.5 GB/s }

applications: { hdf5: atlas-hdf5, tiff: atlas-tiff }

sweep:                                           # the first design uses the images unchanged
  workload.datasets.section.chunk: [none, [64, 64], [256, 256], [1024, 1024], [2048, 2048], [16, 4096]]
  workload.datasets.section.stage: [none, patches, files]
  workload.datasets.section.stripe.count: [1, 8]
