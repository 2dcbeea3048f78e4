# Fitted to smallest.csv by forerun calibrate compute. Uncertainties are one standard deviation.
#   params.compute_factor: ± 5.2%
extends: openfoam-motorbike
params:
  compute_factor: 0.8677
fitted_rows: 864a0bb5
