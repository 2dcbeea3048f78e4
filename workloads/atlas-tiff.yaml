# The atlas-hdf5 workload on TIFF images as a scanner writes them, with one strip per row. Every value is an estimate.
extends: atlas-hdf5.yaml
name: atlas-tiff
datasets:
  section: { format: tiff, rows_per_strip: 1 }
