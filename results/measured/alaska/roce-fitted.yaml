# Fitted to 154 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: roce-hardware.yaml
mpi:
  overhead: 133 ns
  link_efficiency: 0.9735
  header: 74 B
  shared_memory_overhead: 282 ns
  memory_efficiency: 0.132
  copy_rate: 1.29 GB/s
  rotation_overhead: 344 ns
  cache: 622629 B
  eager_limit: 1024 B
  shared_memory_eager_limit: 4096 B
  one_stream: false
  lockstep_from: 16
node:
  memory:
    latency: 263 ns
network:
  link:
    latency: 594 ns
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
    communication: 0.365
  drift: 0.6
  nodes: 2
  link_bandwidth: 3.12 GB/s
sources:
  mpi.overhead: measured, fitted to roce-mpi.csv; ± 4.8%
  mpi.link_efficiency: measured, fitted to roce-mpi.csv; ± 1.7%
  mpi.header: measured, fitted to roce-mpi.csv; ± 12.1%
  mpi.shared_memory_overhead: estimate, fitted to roce-mpi.csv, which does not determine it; ± 49.7%
  node.memory.latency: estimate, fitted to roce-mpi.csv, which does not determine it; ± 134.9%
  mpi.memory_efficiency: measured, fitted to roce-mpi.csv; ± 5.7%
  mpi.copy_rate: measured, fitted to roce-mpi.csv; ± 17.5%
  mpi.rotation_overhead: measured, fitted to roce-mpi.csv; ± 15.0%
  mpi.cache: estimate, fitted to roce-mpi.csv, which does not determine it; ± 68.5%
  network.link.latency: measured, fitted to roce-mpi.csv; ± 5.2%
  mpi.eager_limit: estimate, fitted to roce-mpi.csv, which does not determine it; from 512 B to 4095 B
  mpi.shared_memory_eager_limit: estimate, fitted to roce-mpi.csv, which does not determine it; 512 B or more
  mpi.one_stream: measured, fitted to roce-mpi.csv; fits clearly better than the opposite
fitted_rows: 02db9a82 0576f2dc 05bfa86c 085fd9e4 0935ccf3 09fa714b 0b3f1296 0ba2c48c 0e979a5a 0f05443d 0f0ab204 0f112d0b 0f8dbffc 0fd47258 1280eeec 12a3ba40 139ea7a4 1484287b 14ac3f3d 14edc174 175175da 17a93e8c 19557638 1960a952 1d6cd386 1e192ec2 1f76db1d 24e96816 26665240 29eabcc3 2fac0d74 35f4e9d3 3834b9d6 3c01c515 3c4ea8ad 3d16e000 3d2c1b5e 3dc1095f 3f61af58 3ffa5e2a 41d6ce6f 42025e54 43558f02 45168171 456dd14d 45a1339a 46a0c23b 4a4d6d67 5189ceec 5349e8ff 541e2e45 543e8ab5 54783db6 574e15f8 57894562 59d5bd2f 59efb61a 5de32b59 5ec801d0 5f6291f1 5ff9ca81 5ffdaa90 607b0c47 60fb82f6 616c9620 61e149e3 644c6a9e 658cef98 65e642aa 666c103f 69146d84 6925e6eb 6aefc185 6c21a1a6 6f829307 71836b11 71a49c7b 72593af1 72daf003 7365baa0 73fa0bc9 73fb0a8e 74674e20 786f8d69 79f29a3c 7a7c27ce 838c0a1f 89ceb2c8 8a4e9f8b 8bdec89f 8c1f2c64 8c6f8423 8d3067d1 8de9d173 92c91106 949ca9f6 952a3bbc 960fcc4f 96789b0d 98379e82 9886d98a 99673451 99b87176 9b442791 9c7d91b2 9cf72462 9e48086c a005b6bb a1ee3ad6 a27a5c82 a46e7c1d a906ce9c ab0d6311 adfb5dc0 ae0e8420 ae0fcd7f ae32a8aa afb1f77a b1428129 b1debb90 b27be71d b369aaab b767a683 b811afa9 ba97f00a ba9afd7d bb1eadbf bc41efe6 bdf3ef02 bfca16e9 c296c884 c7ae04e0 ca6da976 cc224c10 cc42df7f d2da679b d4ab24ec d722793f dc5be629 dc65b9e8 dfededc6 e232be92 e23ff356 e7ba3f34 e8689f82 e9baefc2 f06ccb15 f331af6c f4ae153a f51a734b f5a90660 f7fb4ef7 f8010a3b fb27fcf9
