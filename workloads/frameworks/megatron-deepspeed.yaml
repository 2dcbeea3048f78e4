# Fitted to vtrain-one-a100-fit.csv and vtrain-several-a100-fit.csv by forerun calibrate framework. Uncertainties are one standard deviation.
#   host.micro_batch: ± 33.0%, not determined by the data
#   host.step: ± 110.7%, not determined by the data
#   gpu_software.launch.kernel: ± 3.7%
#   gpu_software.launch.nccl: ± 48.3%, not determined by the data
#   gpu_software.speed.products: ± 2.1%
extends: behaviour/megatron-deepspeed.yaml
host:
  micro_batch: 3.41 ms
  step: 2.84 ms
gpu_software:
  launch:
    kernel: 54.9 us
    nccl: 37.5 us
  speed:
    products: 0.9955
fitted_rows: 0167fd71 0abc3c61 0dacc113 106b8174 10d99e0d 14310073 1bdabf1e 1d4b25ad 1daa058f 1e3df4ad 1e5d918b 21485401 25ede661 2720c817 2a49f940 33cb2b1a 38f0d470 39abec46 3b245bcd 3b590f9e 3cf1d669 3df96de0 462c64a4 46a15a4d 4cda3943 542efb53 5b9a2090 5f06130c 604e9910 6509b1a8 650bb4ef 65a610a2 65c107ae 6aa7afc0 6b694e3d 6b758081 6ff18dcc 75d215dd 7651618a 7874bf52 7cc54517 7df382a1 7ea69527 807c79c8 82e2dd45 84478eeb 85d91d51 8a92ebf3 8ded1f3a 9394a90c 994beba9 9b408bcb 9fa77e98 ab180038 ac14d86f b1fde475 b2debfe4 b4685c62 b54648f4 b5c1decd b5de0a9f b9a7ca99 bc19f6e6 bc6a8710 bd023135 bd56d4f2 c4aa6c26 c75987e8 c84ccd0e cac1c05c cb15252d cd7a37d1 da29cc40 db5fe832 e0216526 e11268cc e4007bd9 e502e71c f0103e2a f2168d15 f798e376 f851de4f fe8de993
