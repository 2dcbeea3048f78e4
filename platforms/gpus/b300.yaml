# NVIDIA B300 SXM (Blackwell Ultra), as on an HGX board. It has hardly any FP64 units.
devices: [NVIDIA B300]

gpu:
  speed: 1.25 TFLOP/s
  precisions:
    fp64: 1
    fp32: 75 / 1.25
    tf32: 1125 / 1.25
    fp16: 2250 / 1.25
    fp8: 4500 / 1.25
    fp4: 13125 / 1.25
    fp64_tensor: 1.25 / 1.25
  memory: { size: 268 GiB, bandwidth: 7.75 TB/s, host: separate }
  sms: 148
  clock: 1965 MHz
  l2: { size: 126 MiB }
  generation: blackwell
  inherits: b200
  attention: { softmax: 72 }
  launch_latency: 4 us
host_link: { bandwidth: 121 GB/s, efficiency: 0.87, latency: 2 us }
gpu_link: { bandwidth: 900 GB/s, latency: 1 us, topology: switch, reduces: true }

sources:
  gpu: >-
    datasheet, NVIDIA's values without sparsity, as tabled by Glenn Lockwood (https://glennklockwood.com/garden/processors/B300)
  gpu.memory: datasheet, as tabled in NVIDIA's AIConfigurator (https://github.com/ai-dynamo/aiconfigurator)
  gpu.sms: estimate, taken to be as the B200's
  gpu.clock: estimate, taken to be as the B200's
  gpu.l2: estimate, taken to be as the B200's
  gpu.attention: estimate, twice the B200's, because Blackwell Ultra doubles the units that compute exponentials
  host_link: datasheet, 16 lanes of PCIe 6.0
  gpu_link: datasheet, NVLink 5; 1.8 TB/s / 2 ways
  gpu.launch_latency: estimate, typical of a GPU runtime
  host_link.efficiency: estimate, the share of PCIe's rate that copies reach on an H100
  host_link.latency: estimate, typical of a small copy
  gpu_link.latency: estimate, typical of a small copy
