# The cases that `forerun validate` runs. Each limit lies just beyond the current error, to catch a regression; it is not a goal.
cases:
  network-bed: { platform: bed/fitted.yaml, tables: [bed/runs.csv], limits: { median: 0.05, p90: 0.1, worst: 0.155 } }
  archer2: { platform: archer2/fitted.yaml, tables: [archer2/large.csv], limits: { median: 0.12, p90: 0.45, coverage: 0.8 } }
  archer: { platform: archer/fitted.yaml, tables: [archer/large.csv], limits: { median: 0.33, p90: 0.85, coverage: 0.8 } }
  cirrus: { platform: cirrus/fitted.yaml, tables: [cirrus/large.csv], limits: { median: 0.23, p90: 1.65, coverage: 0.8 } }
  athena: { platform: athena/fitted.yaml, tables: [athena/large.csv], limits: { median: 0.3, p90: 0.72, coverage: 0.8 } }
  polaris: { platform: polaris/fitted.yaml, tables: [polaris/large.csv], limits: { median: 0.1, p90: 0.33, coverage: 0.8 } }
  h100: { platform: h100/fitted.yaml, tables: [h100/large.csv], limits: { median: 0.06, p90: 0.13 } }
  relion: { platform: bed/fitted.yaml, tables: [relion/runs.csv], limits: { worst: 0.15 } }
  file-bed-four: { platform: file-bed/four-fitted.yaml, tables: [file-bed/four-runs.csv], limits: { median: 0.025, worst: 0.05 } }
  file-bed-two: { platform: file-bed/two-fitted.yaml, tables: [file-bed/two-runs.csv], limits: { median: 0.045, worst: 0.18 } }
  cirrus-files: { platform: cirrus/files-fitted.yaml, tables: [cirrus/files-large.csv], limits: { median: 0.19 } }
  cosma5-files: { platform: cosma5/files-fitted.yaml, tables: [cosma5/files-large.csv], limits: { median: 0.11 } }
  archer2-files: { platform: archer2/files-fitted.yaml, tables: [archer2/files-large.csv], limits: { median: 0.22 } }
  opensbli-archer2: { platform: archer2/fitted.yaml, tables: [opensbli/archer2.csv], limits: { median: 0.38 } }
  opensbli-archer: { platform: archer/fitted.yaml, tables: [opensbli/archer.csv], limits: { median: 0.54 } }
  opensbli-cirrus: { platform: cirrus/fitted.yaml, tables: [opensbli/cirrus.csv], limits: { median: 0.17 } }
