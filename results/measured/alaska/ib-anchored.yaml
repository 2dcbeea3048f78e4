# Fitted to smallest.csv by forerun calibrate compute. Uncertainties are one standard deviation.
#   params.compute_factor: ± 5.2%
extends: openfoam-motorbike
anchored_on:
  cpu:
    boost: 1.24
    cache:
      bandwidth: 25000000000
      size: 41943040
    cores: 32
    efficiency: 0.85
    flops_per_cycle: 16
    ipc: 0.92
    numa_domains: 1
    sockets: 2
    speed: 33600000000
  memory:
    bandwidth: 153600000000
    core_bandwidth: 14000000000
    efficiency: 0.77
  ranks_per_node: 32
params:
  compute_factor: 0.8529
fitted_rows: 01a8556a
