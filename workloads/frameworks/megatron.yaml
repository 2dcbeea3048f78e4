# Fitted to simumax-b200-fit.csv and calculon-a100-80gb-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   host.micro_batch: ± 170.9%, not determined by the data
#   host.step: ± 40.7%, not determined by the data
#   gpu_software.launch.kernel: ± 171.8%, not determined by the data
#   gpu_software.speed.products: ± 6.3%
#   gpu_software.speed.on_blackwell: ± 7.3%
extends: behaviour/megatron.yaml
host:
  micro_batch: 1.15 ms
  step: 53.1 ms
gpu_software:
  launch:
    kernel: 40.2 us
  speed:
    products: 0.9927
    on_blackwell: 0.8096
fitted_rows: 0c9a87f7 8f6cd861 a0d667ac b7a06bef bd69b13f f3454cd0
