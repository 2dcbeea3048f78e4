# Fitted to simumax-b200-fit.csv and calculon-a100-80gb-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   host.step: ± 18.5%
#   gpu_software.speed.gemm: ± 3.1%
#   gpu_software.speed.on_blackwell: ± 3.6%
extends: behaviour/megatron.yaml
host:
  step: 53.8 ms
gpu_software:
  speed:
    gemm: 0.9933
    on_blackwell: 0.8092
fitted_rows: 0c9a87f7 8f6cd861 a0d667ac b7a06bef bd69b13f f3454cd0
