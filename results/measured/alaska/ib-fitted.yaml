# Fitted to 154 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: ib-hardware.yaml
mpi:
  overhead: 112 ns
  link_efficiency: 0.9278
  header: 61 B
  shared_memory_overhead: 104 ns
  memory_efficiency: 0.1317
  copy_rate: 5.72 GB/s
  rotation_overhead: 357 ns
  cache: 611581 B
  eager_limit: 512 B
  shared_memory_eager_limit: 4096 B
  one_stream: false
  lockstep_from: 16
node:
  memory:
    latency: 713 ns
network:
  link:
    latency: 422 ns
calibration:
  measured:
    mpi:
      allgather:
        bytes: [1 B, 1048576 B]
        nodes: [2, 2]
        ranks_per_node: [32, 32]
      allreduce:
        bytes: [4 B, 1048576 B]
        nodes: [2, 2]
        ranks_per_node: [32, 32]
      alltoall:
        bytes: [1 B, 1048576 B]
        nodes: [2, 2]
        ranks_per_node: [32, 32]
      messages:
        bytes: [0 B, 4194304 B]
        nodes: [2, 2]
        ranks_per_node: [1, 16]
  error:
    communication: 0.534
  drift: 0.6
  nodes: 2
  link_bandwidth: 12.5 GB/s
sources:
  mpi.overhead: measured, fitted to ib-mpi.csv; ± 4.2%
  mpi.link_efficiency: measured, fitted to ib-mpi.csv; ± 2.5%
  mpi.header: estimate, fitted to ib-mpi.csv, which does not determine it; ± 30.9%
  mpi.shared_memory_overhead: estimate, fitted to ib-mpi.csv, which does not determine it; ± 149.8%
  node.memory.latency: estimate, fitted to ib-mpi.csv, which does not determine it; ± 33.1%
  mpi.memory_efficiency: measured, fitted to ib-mpi.csv; ± 6.6%
  mpi.copy_rate: estimate, fitted to ib-mpi.csv, which does not determine it; ± 169.9%
  mpi.rotation_overhead: measured, fitted to ib-mpi.csv; ± 13.7%
  mpi.cache: measured, fitted to ib-mpi.csv; ± 26.1%
  network.link.latency: measured, fitted to ib-mpi.csv; ± 6.0%
  mpi.eager_limit: estimate, fitted to ib-mpi.csv, which does not determine it; from 128 B to 2047 B
  mpi.shared_memory_eager_limit: estimate, fitted to ib-mpi.csv, which does not determine it; 2048 B or more
  mpi.one_stream: measured, fitted to ib-mpi.csv; fits clearly better than the opposite
fitted_rows: 0005ee87 0070d2ac 02d2d976 02e68cc2 04eca66c 08cf18ec 09835572 0c6cf7e9 0d0ed273 0d8d84a9 142594d3 17b96eb6 18222578 18344cbd 1a4f7fca 1c412ed1 1e32b269 258b6ebf 26a9c731 26d06b2e 28d8d2e7 2c98ab92 2d721642 2eec6c20 2faa4219 323bc1c2 32425439 334b4705 35a1e2bd 35f69b63 392a5d74 39d02301 39e47511 3d44569d 3f9f0121 3fff7696 4335655c 457f8457 46f15775 471a9c18 4a040d47 4dc6fe26 4de3b159 4f65fc84 4fa6bbd7 5065c847 51af276a 52d9a388 5329cf1b 5383be65 53bb1fcf 554b677c 55f3fad9 57d629ee 5a162842 5de5eecd 5f16e647 5f4b8086 61f5dada 64a95f5a 6525aba0 66bc28a5 66dfc512 680c5655 6c85fa93 6da0fb04 6dcef5ff 6fe69ac5 70ff7481 72eda216 736f35e7 74887c6f 753a870b 75985b9d 75a2831b 781b2ebc 7b945201 802ccbc4 81c370d1 82338fae 827c6249 83673f5f 856a9372 8660991c 87096523 871f7071 88700ef1 887ea891 89fad04a 8a7c0aab 8b6a8fe4 8b73b41c 8c7ce62e 8fffc05d 91fdeb2e 9795c4d8 9a27ef29 9be122f4 9bedffcb 9bf5dfc8 9d851da7 9eb769cf a10e4831 a3960a43 a3a1ebfb a624099f a70a3a70 a8a6ad0a ab78d409 ace42dce aefec852 b006e41e b0e2b7b7 b3432bfe b544c88b b6b32bf6 b7a9df4b bc9d0f5c bcdf449f c1c62879 c20b8068 c4fc286e c551faf0 c734e620 c73eca62 c8bade97 c8f8b156 ca5af57f ca626a4d cd20ed8c d0508937 d14511f4 d1c2b0fc d1dc1021 d41b2511 d630b4dd d7c2045f db5687f3 ded46182 e3c6bb7f e74c74f8 e79078ef e7d3ad50 ea4737e1 ed839043 f0c4efc1 f1ea6fad f1ef9f68 f3101475 f5583d92 f57662a4 f61aa225 f9a162fe fefb94c5
