# Fitted to 49 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: google-hardware.yaml
mpi:
  overhead: 3.82 us
  link_efficiency: 0.3183
  header: 56 B
  shared_memory_overhead: 6.14 us
  memory_efficiency: 0.5
  copy_rate: 9.46 GB/s
  eager_limit: 12288 B
  shared_memory_eager_limit: 4096 B
  one_stream: false
  lockstep_from: 16
node:
  memory:
    latency: 321 ns
network:
  link:
    latency: 13.1 us
calibration:
  measured:
    mpi:
      allreduce:
        bytes: [8 B, 1024 B]
        nodes: [32, 32]
        ranks_per_node: [56, 56]
      messages:
        bytes: [0 B, 4194304 B]
        nodes: [2, 2]
        ranks_per_node: [1, 1]
  error:
    communication: 1.15
  drift: 0.6
  nodes: 32
  link_bandwidth: 4 GB/s
sources:
  mpi.overhead: measured, fitted to google-mpi.csv; ± 15.0%
  mpi.link_efficiency: measured, fitted to google-mpi.csv; ± 8.5%
  mpi.header: estimate, fitted to google-mpi.csv, which does not determine it; ± 171.8%
  mpi.shared_memory_overhead: estimate, fitted to google-mpi.csv, which does not determine it; ± 66.4%
  node.memory.latency: estimate, fitted to google-mpi.csv, which does not determine it; ± 171.8%
  mpi.memory_efficiency: estimate, fitted to google-mpi.csv, which does not determine it; ± 171.8%
  mpi.copy_rate: estimate, fitted to google-mpi.csv, which does not determine it; ± 171.8%
  network.link.latency: measured, fitted to google-mpi.csv; ± 8.9%
  mpi.eager_limit: estimate, fitted to google-mpi.csv, which does not determine it; from 2048 B to 65535 B
  mpi.shared_memory_eager_limit: estimate, fitted to google-mpi.csv, which does not determine it; 0 B or more
  mpi.one_stream: estimate, fitted to google-mpi.csv, which does not determine it; either value fits
fitted_rows: 07f17a81 09f647a0 0b9c6bc4 0bd79e88 0c6dc8db 0cbae936 0d01f389 0fac510e 153040e7 1a9cb108 1bde5576 2260746c 2658fe34 274428f3 278756b5 575b62e0 5ac7f723 5d477d20 5faab0c8 63ea151e 6c191d94 6ce7f742 7229d1ef 73f9512b 76df5d5e 7a8e6f46 89931f4a 8b649d3f 8bd9ee3e 8ec805d6 a1c95345 a67326a0 a6c2616e ac597f09 b0d4860a bea6c46a c0a079e7 c8490a6c cdffaee0 cecc761e d50fe065 d840326b e8483832 f23b4db8 f2785eb1 f7ca26c7 fd38b829 fd5231b0 fde82cb7
