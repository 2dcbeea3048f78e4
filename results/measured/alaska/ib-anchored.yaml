# Fitted to smallest.csv by forerun calibrate compute. Uncertainties are one standard deviation.
#   params.compute_factor: ± 5.2%
extends: openfoam-motorbike
params:
  compute_factor: 0.8526
fitted_rows: 01a8556a
