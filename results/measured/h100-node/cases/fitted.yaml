# Fitted to 253 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: hardware.yaml
node:
  gpu:
    launch_latency: 7.64 us
    launch_overhead: 4.44 us
    allocation_time: 43.4 us
    ramp: 2.75 us
    efficiency:
      memory: 0.9715
      fp64: 0.9658
      fp64_tensor: 0.8584
      fp32: 0.7472
      tf32: 0.7144
      fp16: 0.7684
      fp8: 0.8699
      attention: 0.8318
    boost: 1.1
    l2:
      bandwidth: 26.4 TB/s
    gemm:
      split: 6.57 us
      quantise: 961 ns
    attention:
      ramp: 5.63 us
      tile: 899 ns
      backward: 3.813
  host_link:
    efficiency: 0.7088
    latency: 8.23 us
    pageable: 8.73 GB/s
calibration:
  error:
    gpu: 0.481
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
  node.gpu.launch_latency: measured, fitted to fitted.csv; ± 25.8%
  node.gpu.launch_overhead: estimate, fitted to fitted.csv, which does not determine it; ± 38.8%
  node.gpu.allocation_time: measured, fitted to fitted.csv; ± 11.7%
  node.gpu.ramp: measured, fitted to fitted.csv; ± 5.2%
  node.gpu.efficiency.memory: measured, fitted to fitted.csv; ± 2.9%
  node.gpu.efficiency.fp64: measured, fitted to fitted.csv; ± 8.0%
  node.gpu.efficiency.fp64_tensor: measured, fitted to fitted.csv; ± 3.7%
  node.gpu.efficiency.fp32: measured, fitted to fitted.csv; ± 3.5%
  node.gpu.efficiency.tf32: measured, fitted to fitted.csv; ± 6.3%
  node.gpu.efficiency.fp16: measured, fitted to fitted.csv; ± 7.0%
  node.gpu.efficiency.fp8: measured, fitted to fitted.csv; ± 9.7%
  node.gpu.boost: measured, fitted to fitted.csv; ± 7.1%
  node.gpu.l2.bandwidth: estimate, fitted to fitted.csv, which does not determine it; ± 32.9%
  node.gpu.gemm.split: estimate, fitted to fitted.csv, which does not determine it; ± 28.6%
  node.gpu.gemm.quantise: estimate, fitted to fitted.csv, which does not determine it; ± 32.4%
  node.gpu.efficiency.attention: measured, fitted to fitted.csv; ± 7.3%
  node.gpu.attention.ramp: measured, fitted to fitted.csv; ± 21.8%
  node.gpu.attention.tile: estimate, fitted to fitted.csv, which does not determine it; ± 130.4%
  node.gpu.attention.backward: measured, fitted to fitted.csv; ± 7.0%
  node.host_link.efficiency: measured, fitted to fitted.csv; ± 5.0%
  node.host_link.latency: measured, fitted to fitted.csv; ± 4.1%
  node.host_link.pageable: measured, fitted to fitted.csv; ± 9.9%
fitted_rows: 00b02d22 00eab375 01b0c551 0248ee32 02d3cb74 03b0d5d0 03c33cc3 0428442b 08caad28 08d6d910 0909be88 09152b90 0916b0c7 094950cd 097a4229 0ac96443 0c336ed8 0c4ba281 0c778bd5 0cc2188f 0e5ab1bf 0ede3356 109f77d4 11a9f10c 11c25c40 12918fa0 13938413 15fdd18e 1735911e 17c52e35 17d5c2c1 19067386 194a0fdf 19d2fc51 1a244a73 1df7d5e4 1f8b920c 1fa7c552 21a61916 23c77557 24b869fe 26c0d877 27fc4be5 28ba284d 28d9ed3f 28f8d91d 29b94cff 2a57d0fa 2c49443b 2e256c87 2edaf4b4 3053bd86 33534173 33e40984 3d731665 3d9a8510 3fb055e6 42ab88d4 44c59fa1 47bb17c3 487a534c 48840437 493fc5f6 49a312e4 49e79b14 4a2dab43 4affd9ee 4b0ee3c9 4bcde528 4cef2a7d 4d8991f4 4f70cb0d 4fb1fb61 503eec75 503f1891 50ebd107 511eeb53 52150c97 5242e76e 537e4cda 5433aa53 54a417f5 56d06e42 598ec63f 59e5fa3c 5ab6dbe2 5ae0f999 5e4ff62b 5e89636b 60f8dbd2 62f2d303 64819eeb 64c6af01 64cfc8e8 64d56e7f 678e9b79 680160a2 6898686b 6aa2a766 6b963aad 6c332ca4 6d2d6ec0 6dec3978 6f365beb 71afc7cb 71d4b0f7 73fed7fe 75505215 78cc165d 790cf90b 79891e7d 7a585896 7ace6860 7bb37e15 7bb4a2d0 7cce8aa5 7cd9f3cc 7d3a384d 7e094204 7e401f9a 7e91eaa6 7e965639 7ebe97e5 81a8b75c 83f73852 8451af28 85b1ed71 869885bc 86be7910 8781b7c1 878e821f 88845571 88a6ada9 88b59349 89bfd4a0 8ce77a34 8d2f344c 8dd88a06 8e78f39d 8e974d37 909f85fb 9194ac3b 91a167ab 929762af 95709b68 96556116 982bc9c4 98a43e3e 99879300 9b6dcbe8 9bf3fdbc 9bf9d7c5 9f236895 9f728a24 a041014e a0abe433 a1437ac5 a1f8d429 a48967fc a4f9d887 a4fded3f a7572256 a7906fc2 a8b2782b a8e4bd50 a926627b a9aa8645 a9cb1e3e aa6b044c ab0085f6 abaace04 acb71d4e aea8bc73 b12bc3ff b19da5fa b1bc2522 b34f2be6 b3de25e3 b5a154dd b6e37a9f b7981091 b9773dd6 bac2e556 bec5b9a1 bfce455e c10e1dd5 c16b2146 c1f73769 c36fec26 c374307f c524aa43 c5f27a25 c64bd5f4 c7839cb2 c7fafeae c8afff76 ca3b5c8c cadbe5f6 cb21af11 cdced6e4 d155f3e5 d222a17a d26fb845 d396bd76 d3c94b40 d507afcf d54f3252 d5a4966d d5ba01be d86059ed d8f96dda dcac3f6a dcde20f5 de87293e e0c82790 e198e8ab e2be562e e3b03dd3 e3d786f6 e3eb1b6e e4d43e2c e50f18cf e526743f e5c28d7d e7c8da76 e8b443f7 e90529a6 ebb2c976 f055a271 f0ab3906 f1817944 f20788f1 f2a24a13 f2c45000 f450aa23 f4d5abf2 f5d35d2b f5f30724 f5f7ef7a f6b239eb f73f8a90 f789af91 f802e5f7 f8be04e8 f8f6388c f93c7a5e faf1f582 fba325f3 fc8b53d8 fd5cfea0 fd9e1d5f fe004b39 ffce93f7
