# NVIDIA A100 SXM4 with 40 GB.
devices: [A100-SXM4-40GB, A100-PG509-200]

gpu:
  speed: 9.7 TFLOP/s
  precisions:
    fp64: 1
    fp32: 19.5 / 9.7
    tf32: 156 / 9.7
    fp16: 312 / 9.7
    fp64_tensor: 19.5 / 9.7
  memory: { size: 40 GiB, bandwidth: 1555 GB/s, host: separate }
  sms: 108
  clock: 1410 MHz
  l2: { size: 40 MiB }
  generation: ampere
  inherits: a100-80gb
  launch_latency: 4 us
host_link: { bandwidth: 31.5 GB/s, efficiency: 0.87, latency: 2 us }
gpu_link: { bandwidth: 300 GB/s, latency: 1 us, topology: switch, reduces: false }

sources:
  gpu: >-
    datasheet, NVIDIA's A100 datasheet, as tabled at https://glennklockwood.com/garden/processors/A100;
    fp64 and fp32 without tensor cores, the rest with them and without sparsity
  host_link: datasheet, 16 lanes of PCIe 4.0
  gpu_link: datasheet, the same page; 600 GB/s / 2 ways, taken to lead to a switch as in a DGX A100
  gpu.launch_latency: estimate, typical of a GPU runtime
  host_link.efficiency: estimate, the share of PCIe's rate that copies reach on an H100
  host_link.latency: estimate, typical of a small copy
  gpu_link.latency: estimate, typical of a small copy
