# Fitted to nanotron-h100-80gb-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   gpu_software.launch.kernel: ± 3.3%
#   gpu_software.speed.gemm: ± 2.9%
extends: behaviour/nanotron.yaml
gpu_software:
  launch:
    kernel: 112 us
  speed:
    gemm: 0.9049
fitted_rows: 08f587d8 2586997e 2b0205f4 2d038ca4 3c8f7204 3ea4df8f 484cc31a 508f35b6 5c161925 6b718e1c 6c4d1375 7a022eed 7ad5c4ac 890b07a6 8bef0f23 93a266fa a19996bd a23c4f85 a2912116 a5fbc41b ab4cc861 ab5859c4 ab9d4596 bd0f2d51 c641d8dc ced6b6e2 d5527e45 d798c55c e4ae73c4 ffde2aab
