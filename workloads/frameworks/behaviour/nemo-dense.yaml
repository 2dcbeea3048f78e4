# Fitted to dgxc-h100-80gb-fit.csv, bridge-h100-fit.csv and bridge-b200-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   gpu_software.speed.gemm: ± 1.4%
#   gpu_software.speed.fp8_gemm: ± 1.7%
#   gpu_software.speed.on_blackwell: ± 3.0%
extends: nemo.yaml
gpu_software:
  speed:
    gemm: 0.9845
    fp8_gemm: 1.111
    on_blackwell: 0.9548
fitted_rows: 00736c40 1e836ad2 49903637 6b301d29 6e46bbfa 6ed9b4a8 72337228 82497b8b 8cb07d76 ac7792f2 d6b4fa00 d7ba5a7e e86de53b ee4e997f
