# Fitted to vtrain-one-a100-fit.csv and vtrain-several-a100-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   host.micro_batch: ± 165.6%, not determined by the data
#   gpu_software.launch.kernel: ± 4.0%
#   gpu_software.launch.nccl: ± 68.4%, not determined by the data
#   gpu_software.speed.gemm: ± 2.2%
extends: behaviour/megatron-deepspeed.yaml
host:
  micro_batch: 369 us
gpu_software:
  launch:
    kernel: 56.5 us
    nccl: 53.2 us
  speed:
    gemm: 0.9467
fitted_rows: 0167fd71 044f6ae8 106b8174 14310073 21485401 26306537 295fa8b1 2fec178d 302b5208 3b245bcd 3b590f9e 498a1e0b 4ad50f0d 4cda3943 6ff18dcc 747f22c3 75d215dd 77b39525 807c79c8 81443858 82e2dd45 89c4269d 994beba9 a3b99c62 ac14d86f b54648f4 cac1c05c db5fe832 e11268cc e97b17ff eca5d456
