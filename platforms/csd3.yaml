# Fitted to 246 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: ../results/measured/csd3/hardware.yaml
mpi:
  overhead: 128 ns
  link_efficiency: 0.9956
  header: 83 B
  shared_memory_overhead: 216 ns
  memory_efficiency: 0.2258
  copy_rate: 2.81 GB/s
  rotation_overhead: 84.5 ns
  cache: 9963142 B
  cached_cost: 0.4097
  eager_limit: 2048 B
  shared_memory_eager_limit: 4096 B
  one_stream: false
  lockstep_from: 16
node:
  memory:
    latency: 157 ns
network:
  link:
    latency: 420 ns
calibration:
  measured:
    mpi:
      allgather:
        bytes: [1 B, 1048576 B]
        nodes: [2, 2]
        ranks_per_node: [56, 56]
      allreduce:
        bytes: [4 B, 1048576 B]
        nodes: [2, 2]
        ranks_per_node: [56, 56]
      alltoall:
        bytes: [1 B, 1048576 B]
        nodes: [2, 2]
        ranks_per_node: [56, 56]
      messages:
        bytes: [0 B, 4194304 B]
        nodes: [2, 2]
        ranks_per_node: [1, 32]
  error:
    communication: 0.696
  drift: 0.6
  nodes: 2
  link_bandwidth: 12.5 GB/s
sources:
  mpi.overhead: measured, fitted to mpi.csv; ± 3.7%
  mpi.link_efficiency: measured, fitted to mpi.csv; ± 1.7%
  mpi.header: measured, fitted to mpi.csv; ± 15.8%
  mpi.shared_memory_overhead: measured, fitted to mpi.csv; ± 18.3%
  node.memory.latency: estimate, fitted to mpi.csv, which does not determine it; ± 163.2%
  mpi.memory_efficiency: measured, fitted to mpi.csv; ± 9.0%
  mpi.copy_rate: measured, fitted to mpi.csv; ± 7.0%
  mpi.rotation_overhead: estimate, fitted to mpi.csv, which does not determine it; ± 44.4%
  mpi.cache: estimate, fitted to mpi.csv, which does not determine it; ± 48.6%
  mpi.cached_cost: estimate, fitted to mpi.csv, which does not determine it; ± 31.4%
  network.link.latency: measured, fitted to mpi.csv; ± 7.0%
  mpi.eager_limit: estimate, fitted to mpi.csv, which does not determine it; from 1024 B to 8191 B
  mpi.shared_memory_eager_limit: estimate, fitted to mpi.csv, which does not determine it; 1024 B or more
  mpi.one_stream: measured, fitted to mpi.csv; fits clearly better than the opposite
fitted_rows: 005ff5d5 01cf6dad 028bcb20 029f26cd 02b2068d 04e4c814 05001f08 056af20e 058550bd 0700849f 07c65044 08b9bcec 0be57f83 0c173f2d 0d39ea7b 0d59683f 0de0dcc4 0e926dae 0fbf642f 112754e2 126d9670 134574cf 1448c89b 159a4a88 166af8bc 177c520b 1875629d 18c9d121 18f2df3a 1918db6d 1b44d3a2 1be411be 1d326892 1ed00d9b 20171f79 20301d0c 20537599 21c3429a 23fb4dbb 24ccf3b4 262783a1 2841b786 2865d26e 289fdb5f 28b06596 2a24e56d 2a9ad2de 2b07664f 2ccc5692 2d232590 308a510c 3144fd9e 33fc3755 33fe727c 3481a1f3 35aa6fdb 3663b1f8 37d80525 3862f529 388d26d4 38f3a732 3968178b 3ae53e11 3d06a791 4078fbd9 41eee492 422111ee 42af577f 42fc5eee 46ab020e 46d4cfe3 4851bce0 4c9d72f0 50071d64 5048bdde 5052ecd9 51672396 51c1cc6e 5408cb3a 5468d09f 55cbcd47 563c9dbe 56663d4c 5699ea23 584a90ce 597cb966 5ac50c00 5c71cb28 5d62af73 5dba236e 5f96920f 6127c45b 6187df4a 6263052d 64e78b58 6556a032 673a1cee 67977a99 67ebf5ca 67ef01e2 683ba08e 6940e0cd 6ba2ba50 6be2723c 6be7f304 6cdedf5b 6cfc4a1a 6e179252 6e242882 714809d2 744f8024 74d21735 77828782 78279f1c 789fa342 79a9627b 7a394d05 7a6a3cdb 7afb80a6 7c6692cb 7cf2deb8 7e286843 80710f1a 820cce6a 824a84c9 828477ae 83153e71 8460ff46 84befd7f 864ea03f 86883730 86b2cd6a 873c7093 889b258d 88ce419f 8b1027f5 8ecd0335 8fcf1aed 91794237 92fdff43 930b55d1 940ce1ab 941530be 96059ab2 9778e445 99111689 9916ac15 994e8476 9961a4c2 9a27a831 9ad00899 9aecbdd9 9b4046ab 9b5dfd40 9c012f36 9c4272b0 9c730f0f 9cd47206 9d052444 9d5d8171 9d766313 9d974344 a035a5af a1600afe a1a1c22f a1f2603b a3715685 a4f63456 a4f9d75e a53ea7d9 a6ae912e a6f5eb91 a797aab9 a7e8524c a8de465e a9072712 a92243a4 a9c4f9ab ab7fc031 ac9b12c8 ae559e18 afed7a11 b06c9315 b21914af b2c71e2c b445e132 b4f25b8a b4fa3650 b816630f ba3c2422 baa01809 bab35cfd bb1c2ace bb887389 bc682970 bd878bf4 be220b2f be329ee3 be39a477 be68a5f4 be88049b bec57de1 bf8a2915 c0182a69 c2120001 c222bff4 c2e627e6 c50d75f3 c76cc582 c7879b2c c7b5239e c937e3d5 c9ad9eaf c9af3fd4 ca53d1bb ca82e26b cb61f7bf cb7ce114 cbb6633f cddf38bf cec21622 d07f3de8 d1138ff3 d4f413e8 d5622271 d9529160 daffa39d dcb67a63 dd3f903b dd5dbdb0 dd676c6d df626cb8 e19a3edd e1b71043 e2ff6706 e3a7ae7f e3e6a4f5 e5188fee e5bb3714 e60b71f5 e6f5bab3 e70b7e53 e75a3b27 e7bb925a e80e3708 e841457c e8867402 e9b58107 ea6fc959 eb9674e2 f023bceb f23ebf5e f4447835 f52ca935 f5a14315 f5c9a097 f638d9d4 f66646fb f6cc40ff f6d9d55c f7748c2c f7c877d6 f8bd0e44 f95e5707 facaf6b7 fb7edb06 fc6fcf17 fca04c76 fd33c658
