# Fitted to smallest.csv by forerun calibrate compute. Uncertainties are one standard deviation.
#   params.compute_factor: ± 8.1%
extends: lammps-reaxff
params:
  compute_factor: 0.8335
fitted_rows: a33c34b8
