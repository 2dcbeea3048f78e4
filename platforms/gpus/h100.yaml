# NVIDIA H100 SXM5 with 80 GB.
devices: [H100 80GB HBM3, H100-SXM5]

gpu:
  speed: 33.5 TFLOP/s
  precisions:
    fp64: 1
    fp32: 66.9 / 33.5
    tf32: 494.7 / 33.5
    fp16: 989.4 / 33.5
    fp8: 1978.9 / 33.5
    fp64_tensor: 66.9 / 33.5
  memory: { size: 80 GiB, bandwidth: 3.35 TB/s, host: separate }
  sms: 132
  clock: 1980 MHz
  l2: { size: 50 MiB }
  generation: hopper
  inherits: h100
  launch_latency: 7 us
host_link: { bandwidth: 63 GB/s, efficiency: 0.87, latency: 2 us }
gpu_link: { bandwidth: 450 GB/s, latency: 1 us, topology: switch, reduces: true }

sources:
  gpu: >-
    datasheet, NVIDIA H100 Tensor Core GPU Architecture, as tabled at https://glennklockwood.com/garden/processors/h100;
    fp64 and fp32 without tensor cores, the rest with them and without sparsity
  host_link: datasheet, 16 lanes of PCIe 5.0
  gpu_link: datasheet, the same paper; 900 GB/s / 2 ways, to the NVSwitches of an HGX board
  gpu.launch_latency: measured, an empty kernel took 8.4 to 11 us until a Xeon host saw it end, with the ramp
  host_link.efficiency: measured, pinned copies of 16 to 256 MiB reached 54 to 55 GB/s on an idle host
  host_link.latency: estimate, typical of a small copy
  gpu_link.latency: estimate, typical of a small copy
