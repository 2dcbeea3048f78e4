# Fitted to 49 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: aws-hardware.yaml
mpi:
  overhead: 628 ns
  link_efficiency: 0.905
  header: 79 B
  shared_memory_overhead: 2.28 us
  memory_efficiency: 0.4985
  copy_rate: 9.81 GB/s
  eager_limit: 65536 B
  shared_memory_eager_limit: 4096 B
  one_stream: false
  lockstep_from: 16
node:
  memory:
    latency: 340 ns
network:
  link:
    latency: 7.78 us
calibration:
  measured:
    mpi:
      allreduce:
        bytes: [8 B, 1024 B]
        nodes: [32, 32]
        ranks_per_node: [96, 96]
      messages:
        bytes: [0 B, 4194304 B]
        nodes: [2, 2]
        ranks_per_node: [1, 1]
  error:
    communication: 0.192
  drift: 0.6
  nodes: 32
  link_bandwidth: 12.5 GB/s
sources:
  mpi.overhead: measured, fitted to aws-mpi.csv; ± 6.8%
  mpi.link_efficiency: measured, fitted to aws-mpi.csv; ± 4.2%
  mpi.header: estimate, fitted to aws-mpi.csv, which does not determine it; ± 171.0%
  mpi.shared_memory_overhead: estimate, fitted to aws-mpi.csv, which does not determine it; ± 36.5%
  node.memory.latency: estimate, fitted to aws-mpi.csv, which does not determine it; ± 171.4%
  mpi.memory_efficiency: estimate, fitted to aws-mpi.csv, which does not determine it; ± 171.8%
  mpi.copy_rate: estimate, fitted to aws-mpi.csv, which does not determine it; ± 171.7%
  network.link.latency: measured, fitted to aws-mpi.csv; ± 3.5%
  mpi.eager_limit: measured, fitted to aws-mpi.csv; from 65536 B to 131071 B
  mpi.shared_memory_eager_limit: estimate, fitted to aws-mpi.csv, which does not determine it; 0 B or more
  mpi.one_stream: estimate, fitted to aws-mpi.csv, which does not determine it; either value fits
fitted_rows: 1bda80fa 28ceccb5 28d816f5 35a435ff 380ae49e 3dcb299b 40da8971 498fe18f 4a55b19f 4b305f7c 4e529b43 58453031 5873f1c7 5c0f31a6 5e602425 5f2feb39 644fb973 64fc88c3 662dfc1e 6d582207 6ecda502 7f452097 88d42e27 8ef9a7f3 9153a03a 95147588 9536cff9 a13ea087 a42ec650 a546f809 a5ef3f27 a8f69760 ae5a1979 b3b21926 b553ea11 ba3e3858 bea08524 c36fd884 c7593408 cc2083f7 cc8ceeb7 d8ae2e0b db8e0e0a dbbf47ff e7eb023e e9f303e1 eac8d730 f42a30d9 fa33a5d9
