# Fitted to 253 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: hardware.yaml
node:
  gpu:
    launch_latency: 6.95 us
    launch_overhead: 3.36 us
    allocation_time: 36.3 us
    ramp: 2.62 us
    efficiency:
      memory: 0.9679
      fp64: 0.973
      fp64_tensor: 0.8634
      fp32: 0.7509
      tf32: 0.7284
      fp16: 0.7574
      fp8: 0.8792
      attention: 0.8323
    boost: 1.085
    l2:
      bandwidth: 25.2 TB/s
    gemm:
      split: 6.31 us
      quantise: 1.04 us
    attention:
      ramp: 5.13 us
      tile: 889 ns
      backward: 3.83
  host_link:
    efficiency: 0.8586
    latency: 7.03 us
    pageable: 11.4 GB/s
calibration:
  error:
    gpu: 0.357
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
  node.gpu.launch_latency: measured, fitted to fitted.csv; ± 22.9%
  node.gpu.launch_overhead: estimate, fitted to fitted.csv, which does not determine it; ± 28.8%
  node.gpu.allocation_time: measured, fitted to fitted.csv; ± 6.3%
  node.gpu.ramp: measured, fitted to fitted.csv; ± 3.4%
  node.gpu.efficiency.memory: measured, fitted to fitted.csv; ± 2.7%
  node.gpu.efficiency.fp64: measured, fitted to fitted.csv; ± 7.8%
  node.gpu.efficiency.fp64_tensor: measured, fitted to fitted.csv; ± 3.6%
  node.gpu.efficiency.fp32: measured, fitted to fitted.csv; ± 3.4%
  node.gpu.efficiency.tf32: measured, fitted to fitted.csv; ± 6.4%
  node.gpu.efficiency.fp16: measured, fitted to fitted.csv; ± 6.7%
  node.gpu.efficiency.fp8: measured, fitted to fitted.csv; ± 9.4%
  node.gpu.boost: measured, fitted to fitted.csv; ± 6.9%
  node.gpu.l2.bandwidth: measured, fitted to fitted.csv; ± 19.1%
  node.gpu.gemm.split: measured, fitted to fitted.csv; ± 28.3%
  node.gpu.gemm.quantise: measured, fitted to fitted.csv; ± 26.2%
  node.gpu.efficiency.attention: measured, fitted to fitted.csv; ± 7.0%
  node.gpu.attention.ramp: measured, fitted to fitted.csv; ± 21.4%
  node.gpu.attention.tile: estimate, fitted to fitted.csv, which does not determine it; ± 128.0%
  node.gpu.attention.backward: measured, fitted to fitted.csv; ± 6.8%
  node.host_link.efficiency: measured, fitted to fitted.csv; ± 3.5%
  node.host_link.latency: measured, fitted to fitted.csv; ± 3.2%
  node.host_link.pageable: measured, fitted to fitted.csv; ± 4.6%
fitted_rows: 01a69d6a 01b94318 027d65fc 0412ae5a 05330979 063de922 065bd878 06959445 069c97dd 0761abb6 085cec44 0952b12f 0df9e9d9 0f1bd735 1015854c 10c35ede 126d1c9a 12c74652 12f23a47 1309ba6f 135f746e 13d91fbe 144a3c5d 14fe2bee 167cbfa1 175c3394 1884714f 1a241a4b 1b5ad4c6 1cab5341 1d21d341 1db05887 1e4c0140 1ea3562c 200e30f9 20b4e27f 21b801bb 2336f2c8 235669e3 23709665 257e4960 258be281 2676b779 27f0c610 28289fa5 28347e64 29d7a5a9 29f95a2c 2b9cb560 2c2b55b6 2c8ed8f7 2e62867e 3006fb7a 3014c4ae 3211e837 330a6906 3348edd4 372a2f5c 372e7b17 37f3accc 38c764c7 38eedee1 3a2f93f1 3a9de5d9 3abfa08b 3cee784b 3dd49dec 3f9759a6 4158255f 4243806b 43a9aba1 43b34ce2 43c737a5 442c9963 472e3025 4798e3a8 492d8ff4 4b28d5d3 4bcde528 4e2fc59d 4f1267bd 50622c50 52373df6 55a02746 55b79223 55e5fe2f 561f6e1d 574136cd 5760a8ca 57e396c4 585acd92 5c86b2a0 5cf5f13b 5dded396 5f92d717 5fabbad1 60cc02a5 61d3bdb9 6323bdb0 63af6327 6475e2a0 6524c014 675ea1df 67bb990c 69d2187c 6b308df2 6ffc68db 7016efb3 708611c2 70a79fbe 7113077d 7116a7a8 7156b153 7449cee4 75ac6111 77064295 773b9fe7 774026af 7743be2b 786ff794 7899beb8 7ba05e63 7c384130 7cb5533a 7ee4934a 7f59fb9a 7fb18ddc 7fb529e1 80efd8bf 815061b8 81d62db6 82042a85 836ab185 8391dd6a 83bdaf2e 849eba66 84efe789 86868e10 86cea53e 8c10311d 8ee9857c 8f1c175e 8fd5714a 902ab279 90b4275f 90dba16c 9150c6f5 937dc53b 937f261b 943bfa73 9662a2ef 969eef3e 96acaf8a 98da2b17 98e6a1de 9ce700e6 9d02aae2 9d77890d 9db0746a 9edc054f 9f5261c9 9f6112f6 a119c3d9 a2177788 a24707cd a2a0ff3a a2c75d68 a3db497f a420651c a9a7df0c a9ead748 aaad50f8 abadf47e ac1093ab ac95edd2 aced0871 ad161dfc ae8a2d88 b04d55e7 b1901da2 b1a6309c b3e2e3cb b46f348e b492c906 b643377e b6b1b41a b8807a48 b8d1a37f b947c6f5 b9ad749a b9cb937f b9fe3a10 ba5b9dbb bab24e9f bbbfc808 bc517478 be6feca1 c17c0ab7 c2ad6bdd c40c77a7 c635a487 c8a06ce4 cd27f63b cd2f4fa0 cd4a15ad ce0abb34 d16518f3 d179bbd9 d23add9b d441ec68 d4432c4a d49360f0 d7c4056c d7f7f3b7 d860de53 d9f9a186 da3f09fb da62e653 daea45fe db151f06 de3324a4 de833512 def6340a e0664c20 e1574ae1 e359229d e408a55f e4cb42be e4ced345 e60fc6d0 e6f6384c e71e11d2 e752d7d9 e81f5487 e902beaf e963ac69 e9a535b2 ea8a8690 ec6ee45d ee41695e f0d97718 f27d8c9d f312488c f539d5c8 f56d557f f6703a0d f8bcdc9b f9e13b85 fb0c4a0d fdfad184 fe207753 ff22caf0 ffea1d1e
