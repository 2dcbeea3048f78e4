# NVIDIA B200 SXM, as on an HGX board.
devices: [NVIDIA B200]

gpu:
  speed: 37 TFLOP/s
  precisions:
    fp64: 1
    fp32: 75 / 37
    tf32: 1125 / 37
    fp16: 2250 / 37
    fp8: 4500 / 37
    fp4: 9000 / 37
    fp64_tensor: 37 / 37
  memory: { size: 180 GiB, bandwidth: 7.7 TB/s, host: separate }
  sms: 148
  clock: 1965 MHz
  l2: { size: 126 MiB }
  generation: blackwell
  inherits: b200
  launch_latency: 4 us
host_link: { bandwidth: 63 GB/s, efficiency: 0.87, latency: 2 us }
gpu_link: { bandwidth: 900 GB/s, latency: 1 us, topology: switch, reduces: true }

sources:
  gpu: >-
    datasheet, NVIDIA's values without sparsity, as tabled in Stas Bekman's Machine Learning Engineering
    (https://github.com/stas00/ml-engineering, compute/accelerator/README.md)
  gpu.speed: datasheet, as tabled by Glenn Lockwood (https://glennklockwood.com/garden/processors/B300)
  gpu.memory: datasheet, as tabled in NVIDIA's AIConfigurator (https://github.com/ai-dynamo/aiconfigurator)
  host_link: datasheet, 16 lanes of PCIe 5.0
  gpu_link: datasheet, NVLink 5; 1.8 TB/s / 2 ways
  gpu.launch_latency: estimate, typical of a GPU runtime
  host_link.efficiency: estimate, the share of PCIe's rate that copies reach on an H100
  host_link.latency: estimate, typical of a small copy
  gpu_link.latency: estimate, typical of a small copy
