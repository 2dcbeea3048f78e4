# Fitted to 253 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: hardware.yaml
node:
  gpu:
    launch_latency: 7.13 us
    launch_overhead: 4.06 us
    allocation_time: 34 us
    ramp: 2.47 us
    efficiency:
      memory: 0.9597
      fp64: 0.9632
      fp64_tensor: 0.8453
      fp32: 0.74
      tf32: 0.7001
      fp16: 0.7253
      fp8: 0.7364
      attention: 0.799
    boost: 1.144
    l2:
      bandwidth: 18.9 TB/s
    gemm:
      split: 5.59 us
      quantise: 1.13 us
    attention:
      ramp: 5.22 us
      tile: 1.07 us
      backward: 3.69
  host_link:
    efficiency: 0.8729
    latency: 7.24 us
    pageable: 12.4 GB/s
calibration:
  error:
    gpu: 0.353
  measured:
    gpu:
      attention:
        {}
      fp16:
        {}
      fp32:
        {}
      fp64:
        {}
      fp8:
        {}
      host_copies:
        bytes: [1024 B, 268435456 B]
      memory:
        {}
      tf32:
        {}
sources:
  node.gpu.launch_latency: measured, fitted to fitted.csv; ± 17.9%
  node.gpu.launch_overhead: measured, fitted to fitted.csv; ± 13.4%
  node.gpu.allocation_time: measured, fitted to fitted.csv; ± 8.4%
  node.gpu.ramp: measured, fitted to fitted.csv; ± 3.8%
  node.gpu.efficiency.memory: measured, fitted to fitted.csv; ± 3.5%
  node.gpu.efficiency.fp64: measured, fitted to fitted.csv; ± 8.0%
  node.gpu.efficiency.fp64_tensor: measured, fitted to fitted.csv; ± 3.6%
  node.gpu.efficiency.fp32: measured, fitted to fitted.csv; ± 3.5%
  node.gpu.efficiency.tf32: measured, fitted to fitted.csv; ± 6.3%
  node.gpu.efficiency.fp16: measured, fitted to fitted.csv; ± 7.0%
  node.gpu.efficiency.fp8: measured, fitted to fitted.csv; ± 8.4%
  node.gpu.boost: measured, fitted to fitted.csv; ± 7.0%
  node.gpu.l2.bandwidth: measured, fitted to fitted.csv; ± 9.2%
  node.gpu.gemm.split: measured, fitted to fitted.csv; ± 22.8%
  node.gpu.gemm.quantise: measured, fitted to fitted.csv; ± 25.1%
  node.gpu.efficiency.attention: measured, fitted to fitted.csv; ± 7.7%
  node.gpu.attention.ramp: measured, fitted to fitted.csv; ± 24.2%
  node.gpu.attention.tile: estimate, fitted to fitted.csv, which does not determine it; ± 110.9%
  node.gpu.attention.backward: measured, fitted to fitted.csv; ± 7.3%
  node.host_link.efficiency: measured, fitted to fitted.csv; ± 3.8%
  node.host_link.latency: measured, fitted to fitted.csv; ± 3.9%
  node.host_link.pageable: measured, fitted to fitted.csv; ± 5.7%
fitted_rows: 0079aeb3 013e9cb9 039d266d 044fc795 045c5a22 04b5a8c9 04ccf171 0616d7bd 06196195 06e2660d 087992d9 0bba715b 0c30c27b 0c76d821 0d621737 0dbc82a2 0f9bbcec 0ff1bb3d 1145804a 11651cf0 14449ea5 14bcd7f2 14e9f507 154b5b42 163e9cdf 171d6778 1951ed1d 19b0cf5e 1b32bd62 1b6cad23 1c116acc 1ceb2c4a 1ed4048f 214068a3 226a416f 22ff4438 233435cf 24a3ad2d 25774c1a 2711520d 277bf04f 279e1527 2a4f19a1 2c0ddd8d 2e4adb2f 30687b5a 30e0cc2d 3236b902 32656001 33041e47 33b92a16 34698c82 34ad455c 3699f0b6 3846d15d 38d91d01 393a2b51 395e1781 3a7b6f1b 3aff647a 3b3b53a3 3b9390e9 3c5050c9 3c5d1f4b 3ce5e5c8 3dd291a1 3f5a0e14 3f99fa79 3fdb81db 40d78fa3 420f4042 4539fe62 46f48c29 4854a0ec 48e4b33d 492ffcaa 497c7f9b 4af4ecb9 4b3c44a8 4d188450 4d1b2ea6 4f08867d 4f84a87e 500711e5 505dbc69 50630113 50efbf88 514e8360 56ec0dfe 5817e2ea 5846ae43 5a29eba8 5d5bf121 5e9c982b 60af8346 61591767 61be7065 62b63c9d 64a3a26e 6518f46e 6764fcbb 67e83982 6843aa9e 698650f1 6a726000 6d305990 6eed49ab 6f1a7901 6fd747e7 701033c9 710dedc3 71353596 72eda326 741f1a59 7457871c 752c7681 75aadcf2 75ea2051 76d26caa 77eb5c79 797f411f 7a5b6968 7db36511 7dc2ea4b 7f116824 7f3c35de 8004adea 803a0530 82f8bc89 837a9578 854af5f8 85bb9b31 88aab424 89923cd2 89f049dd 8aa01f0b 8b484d0d 8b72e793 8c237582 8e1d6504 92112bad 967c8a1d 977aa4f6 98b63e6b 996f7fe0 9b8b2e30 9c3f946f 9d2e7d6c 9f09edca 9f3f2b59 9fee9fc1 a0285f52 a02edf6a a212bd23 a31a73f3 a31b8a21 a4008208 a5252347 a59328ce a6057338 a6f01d2f a751a02d a95fee70 a98f7a1d ab8a3047 ad0b3dfe b0cbb229 b12ad054 b24804f6 b277da06 b3f87f04 b43d0e16 b74e478c b801d440 b9a128ee bb2c7804 bc67ceb4 bc89b36b bcc56923 bd889092 bd9dcfad bdd1af07 bef1da21 c0dbc17f c13a1fcd c1b96cf8 c208b135 c33599b0 c6038c3b c7233875 c75c75f9 c7820774 c7b21068 c854b495 c86280e8 c8d62803 ca42cf54 cb16ff7b cb9090a0 cc9c0483 ce308f16 cffe29b7 d0274c57 d2cdaf8a d52a9046 d5adec42 d6234083 d64eb58a d9bf6a41 d9ffe280 dca3b95f dce26978 de534807 de561aeb e03cdc0c e0b5bdb0 e0ec3877 e1a937ce e45b942a e4e51899 e51245c4 e578d7a4 e592e152 e808ed2c e86e099c e96ca84b ea539256 eb1a8742 eb3797ae ec67905e ee8693a3 f047b976 f17532d4 f2148afa f3661c60 f36fe091 f3a8bad7 f451fa7f f58198eb f74436a2 f780382f f7fc61cf f85ed3f0 f863ba99 f8b697d0 f98f683d fbb27936 fbe9dff1 fc3d27a8 fc7138b3 fd0fa4df ff306294 ffa63667
