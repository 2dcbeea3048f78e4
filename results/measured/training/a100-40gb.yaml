# MosaicML's cluster of A100s with 40 GB, whose 1,600 Gb/s of RoCE for each node are taken to work as InfiniBand does.
extends: dgx-a100-pod
node: { gpu: { part: a100 } }
