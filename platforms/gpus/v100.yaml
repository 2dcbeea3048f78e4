# NVIDIA V100 SXM2 with 16 GB.
devices: [V100-SXM2, V100-DGXS]

gpu:
  speed: 7.8 TFLOP/s
  precisions:
    fp64: 1
    fp32: 15.7 / 7.8
    fp16: 125 / 7.8
  memory: { size: 16 GiB, bandwidth: 900 GB/s, host: separate }
  sms: 80
  clock: 1530 MHz
  l2: { size: 6 MiB }
  generation: volta
  inherits: a100-80gb
  launch_latency: 5 us
host_link: { bandwidth: 15.75 GB/s, efficiency: 0.87, latency: 2 us }
gpu_link: { bandwidth: 150 GB/s, latency: 1 us, topology: switch, reduces: false }

sources:
  gpu: datasheet, Summit User Guide (https://github.com/olcf/olcf-user-docs, systems/summit_user_guide.rst)
  gpu.precisions.fp16: datasheet, with tensor cores (https://developer.nvidia.com/programming-tensor-cores-cuda-9-0)
  gpu.clock: estimate, from memory of NVIDIA's Volta white paper
  gpu.l2: estimate, from memory of the same paper
  host_link: datasheet, 16 lanes of PCIe 3.0
  gpu_link: >-
    datasheet, NVIDIA's NVLink page at the time of the V100 (https://www.nvidia.com/en-us/data-center/nvlink/);
    6 links of 25 GB/s each way, taken to lead to a switch as in a DGX-2
  gpu.launch_latency: estimate, typical of a GPU runtime
  host_link.efficiency: estimate, the share of PCIe's rate that copies reach on an H100
  host_link.latency: estimate, typical of a small copy
  gpu_link.latency: estimate, typical of a small copy
