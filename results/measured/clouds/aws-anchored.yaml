# Fitted to smallest.csv by forerun calibrate compute. Uncertainties are one standard deviation.
#   params.compute_factor: ± 14.3%
extends: lammps-reaxff
anchored_on:
  cpu:
    boost: 1.25
    cache:
      bandwidth: 50000000000
      size: 226492416
    cores: 96
    efficiency: 0.9
    flops_per_cycle: 16
    ipc: 1.25
    numa_domains: 2
    sockets: 2
    speed: 42400000000
  memory:
    bandwidth: 409600000000
    core_bandwidth: 28000000000
    efficiency: 0.8
  ranks_per_node: 96
params:
  compute_factor: 0.5737
fitted_rows: 70bd1057
