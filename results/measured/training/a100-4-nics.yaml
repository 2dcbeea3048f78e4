# The clusters of vTrain's measurements, with four adapters of 200 Gb/s in each node. The GPUs' memory is not stated.
extends: dgx-a100-pod
node: { nics: 4 }
sources:
  node.nics: datasheet, as the authors of vTrain state
