# Fitted to smallest.csv by forerun calibrate compute. Uncertainties are one standard deviation.
#   params.compute_factor: ± 8.4%
extends: lammps-reaxff
anchored_on:
  cpu:
    boost: 1.08
    cache:
      bandwidth: 50000000000
      size: 249561088
    cores: 56
    efficiency: 0.85
    flops_per_cycle: 16
    ipc: 1.25
    numa_domains: 1
    sockets: 2
    speed: 48800000000
  memory:
    bandwidth: 409600000000
    core_bandwidth: 28000000000
    efficiency: 0.8
  ranks_per_node: 56
params:
  compute_factor: 0.8208
fitted_rows: a33c34b8
