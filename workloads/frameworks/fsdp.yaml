# Fitted to foundry-a100-80gb-fit.csv and foundry-a100-40gb-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   host.step: ± 66.9%, not determined by the data
#   gpu_software.speed.gemm: ± 2.3%
#   gpu_software.speed.attention: ± 1.4%
extends: behaviour/fsdp.yaml
host:
  step: 37.2 ms
gpu_software:
  speed:
    gemm: 0.8954
    attention: 0.5458
fitted_rows: 00e66313 113cbe14 1587f79d 1ae3881e 271b4e5e 2ceace61 2f00f6e8 3091552f 320c892f 3306b0ef 3be61fbe 3f2c6729 45becdc8 4ad93264 540ed290 54638d1a 59151624 61577828 65d1d76e 7909c65a 7a29ce3a 7e5ef091 8369d177 84e7ee0e 854af672 8cb604b2 9252baff a44f3d00 ab609190 abfdf30e ae06c4a4 bf1a01e4 c141a545 c8eb018e cabd079c cd06e92d ce71bfbf ce8dadc2 d4e724c7 d79da8d5 dc50fbdc df68f628 e50f636e ef6071bf f274b782 fa1a3b41
