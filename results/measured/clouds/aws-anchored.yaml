# Fitted to smallest.csv by forerun calibrate compute. Uncertainties are one standard deviation.
#   params.compute_factor: ± 14.3%
extends: lammps-reaxff
params:
  compute_factor: 0.5737
fitted_rows: 70bd1057
