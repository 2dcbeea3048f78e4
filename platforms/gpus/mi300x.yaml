# AMD Instinct MI300X.
devices: [MI300X]

gpu:
  speed: 81.7 TFLOP/s
  precisions:
    fp64: 1
    fp32: 163.4 / 81.7
    tf32: 653.7 / 81.7
    fp16: 1307.4 / 81.7
    fp8: 2614.9 / 81.7
    fp64_tensor: 163.4 / 81.7
  memory: { size: 192 GiB, bandwidth: 5.3 TB/s, host: separate }
  sms: 304
  clock: 2100 MHz
  l2: { size: 256 MiB }
  generation: hopper
  inherits: h100
  efficiency: { fp64_tensor: 0.56, tf32: 0.46, fp16: 0.46, fp8: 0.38, attention: 0.46, memory: 0.81 }
  attention: { softmax: 18, ramp: 25 us }
  launch_latency: 5 us
host_link: { bandwidth: 63 GB/s, efficiency: 0.87, latency: 2 us }
gpu_link: { bandwidth: 448 GB/s, latency: 1 us, topology: mesh, reduces: false }

sources:
  gpu: >-
    datasheet, AMD's CDNA 3 white paper, as tabled by Glenn Lockwood (https://glennklockwood.com/garden/processors/MI300X)
  gpu.l2: >-
    datasheet, the Infinity Cache, as tabled in Stas Bekman's Machine Learning Engineering
    (https://github.com/stas00/ml-engineering, compute/accelerator/README.md)
  gpu.efficiency: >-
    estimate, the H100's x 0.64, which is the ratio of the best fractions of the peak that products reach on an
    MI300X and an H100, as tabled in Stas Bekman's Machine Learning Engineering
    (https://github.com/stas00/ml-engineering, compute/accelerator/README.md)
  gpu.efficiency.memory: >-
    measured, BabelStream on large arrays, in Ambati and Diep, AMD MI300X GPU Performance Analysis (2025), as
    summarised at https://arxivlens.com/PaperView/Details/amd-mi300x-gpu-performance-analysis-3071-14a21c3e
  gpu.attention.softmax: estimate, half of an SM's, because a compute unit has half as many lanes
  gpu.attention.ramp: >-
    estimate, PyTorch's attention on 141 tokens took 19 us longer on an MI300X than on an H100, in TraceLens's profiles
    of BERT (https://github.com/AMD-AGI/TraceLens)
  host_link: datasheet, 16 lanes of PCIe 5.0
  gpu_link: datasheet, 7 links of Infinity Fabric with 64 GB/s each way
  gpu.launch_latency: estimate, typical of a GPU runtime
  host_link.efficiency: estimate, the share of PCIe's rate that copies reach on an H100
  host_link.latency: estimate, typical of a small copy
  gpu_link.latency: estimate, typical of a small copy
