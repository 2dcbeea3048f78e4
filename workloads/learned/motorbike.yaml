# Written by forerun trace scale. Use --ranks to run this model on another number of ranks.
ranks: 32
recorded_on: { cpu: { boost: 1, cores: 2, efficiency: 1, flops_per_cycle: 32.03371970327331, ipc: 1.66, numa_domains: 1, sockets: 1, speed: 134878819810 }, memory: { bandwidth: 167772160000, core_bandwidth: 62914560000, efficiency: 0.75 }, ranks_per_node: 32 }
params:
  iterations: 20
  cells: 353694
  local_size: ranks * (353694 / cells)^1
  compute_factor: 1
  imbalance: 'interpolate(local_size, 4, 1.1553, 8, 1.2172, 16, 1.2788, 32, 1.3854, 64, 1.5154, 128, 1.7081, 512, 2.4079, 2048, 3.7963, 32768, 11.021) - 1'
  work_share: 'compute_factor * max(0, 1 + min(imbalance, -imbalance / max(1, ranks - 1)))'
  rounds4: 'max(1, round(interpolate(ranks, 4, 10, 8, 14, 16, 21, 32, 37, 64, 67, 128, 125, 512, 455, 2048, 1685, 32768, 23371)))'
  rounds5: 'max(1, round(interpolate(ranks, 4, 348, 8, 178, 16, 92, 32, 48, 64, 25, 128, 14, 512, 5, 2048, 2, 32768, 1)))'
  rounds6: 'max(1, round(interpolate(ranks, 4, 920, 8, 454, 16, 222, 32, 106, 64, 53, 128, 26, 512, 7, 2048, 2, 32768, 1)))'
  rounds7: 'max(1, round(interpolate(ranks, 4, 199, 8, 98, 16, 48, 32, 23, 64, 12, 128, 6, 512, 1, 32768, 1)))'
  rounds8: 'max(1, round(interpolate(ranks, 4, 192, 8, 95, 16, 46, 32, 21, 64, 11, 128, 5, 512, 1, 32768, 1)))'
  rounds9: 'max(1, round(interpolate(ranks, 4, 320, 8, 167, 16, 88, 32, 48, 64, 26, 128, 15, 512, 5, 2048, 2, 32768, 1)))'
  rounds10: 'max(1, round(interpolate(ranks, 4, 118, 8, 111, 16, 157, 32, 155, 64, 154, 128, 155, 32768, 155)))'
  rounds11: 'max(1, round(interpolate(ranks, 4, 384, 8, 195, 16, 100, 32, 52, 64, 28, 128, 15, 512, 5, 2048, 2, 32768, 1)))'
  rounds12: 'max(1, round(interpolate(ranks, 4, 12, 8, 12, 16, 11, 32768, 11)))'
  rounds13: 'max(1, round(interpolate(ranks, 4, 15, 8, 14, 512, 14, 2048, 15, 32768, 16)))'
  rounds14: 'max(1, round(interpolate(ranks, 4, 65, 8, 66, 16, 65, 32, 66, 64, 66, 128, 67, 512, 68, 2048, 71, 32768, 86)))'
  turns15: 'max(1, round(interpolate(ranks, 4, 102, 8, 100, 16, 94, 32, 66, 64, 32, 128, 18, 2048, 2, 32768, 3)))'
  rounds16: 'max(1, round(interpolate(ranks, 4, 27, 8, 48, 16, 30, 32, 15, 64, 9, 128, 6, 512, 3, 2048, 1, 32768, 1)))'
  rounds17: 'max(1, round(interpolate(ranks, 4, 107, 8, 161, 16, 145, 32, 149, 64, 148, 128, 146, 512, 148, 2048, 157, 32768, 193) * (0.61 + 0.39 * iterations / 20)))'
  turns18: 'max(1, round(interpolate(ranks, 4, 32, 8, 11, 16, 4, 32, 2, 32768, 2)))'
  rounds19: 'max(1, round(interpolate(ranks, 4, 7140, 8, 7496, 16, 7768, 32, 7830, 64, 7960, 128, 8109, 512, 8554, 2048, 9293, 32768, 11707) * (0.17 + 0.83 * iterations / 20)))'
  rounds20: 'max(1, round(interpolate(ranks, 4, 4455, 8, 4635, 16, 5146, 32, 5573, 64, 6129, 128, 6910, 512, 9275, 2048, 13323, 32768, 30767) * (0.05 + 0.95 * iterations / 20)))'
  turns21: 'max(1, round(interpolate(ranks, 4, 33, 8, 11, 16, 4, 32, 2, 32768, 2)))'
  rounds22: 'max(1, round(interpolate(ranks, 4, 6478, 8, 6989, 16, 7199, 32, 7051, 64, 7088, 128, 7137, 512, 7308, 2048, 7651, 32768, 8925) * (0.42 + 0.58 * iterations / 20)))'
groups:
  group1: { color: 'floor(rank / max(1, round(interpolate(ranks, 4, 2, 16, 2, 32, 3, 128, 12, 512, 42, 2048, 127, 32768, 386))))', when: 'rank < max(1, round(interpolate(ranks, 4, 2, 16, 2, 32, 3, 128, 12, 512, 42, 2048, 127, 32768, 386))) * 1' }
notes:
  - 'This model was learned from traces of 4, 8, 16 and 32 ranks.'
  - 'Each call site is one loop, which keeps its totals and its kind of peers, but not its place among the other sites.'
  - 'cells is taken to be the amount of data, which the ranks share.'
  - iterations is taken to be a number of steps.
self_check: it may be 42% off in predicted time at 128 ranks
scaling_error: '1.425^(max(0, log2(ranks / 32) / 4, log2(local_size / 32), log2(4 / local_size)) / 2) - 1'
steps:
  # 'open of processor#'
  - repeat: rounds4
    as: i
    steps:
      - open: { file: 'processor#', shared: true, index: i }
  # 'read of processor#/constant/polyMesh/points'
  - repeat: rounds5
    as: i
    steps:
      - read: { file: 'processor#/constant/polyMesh/points', bytes: 'round(interpolate(local_size, 4, 8175.3, 8, 8166.4, 16, 8149.1, 32, 8118.2, 64, 8118, 128, 8117.9, 512, 8117.8, 2048, 8117.8, 32768, 8117.8))' }
  # 'read of processor#/constant/polyMesh/faces'
  - repeat: rounds6
    as: i
    steps:
      - compute: { time: 'work_share * interpolate(local_size, 4, 0.17545, 8, 0.088927, 16, 0.05443, 32, 0.026124, 64, 0.014176, 128, 0.0080489, 512, 0.0030299, 2048, 0.0013289, 32768, 0.00030173) * (0.92 + 0.08 * iterations / 20) / rounds6', name: 'before read in Foam::ISstream::read' }
      - compute: { time: 'work_share * interpolate(local_size, 4, 0.040254, 8, 0.021008, 16, 0.013353, 32, 0.0068671, 64, 0.0040865, 128, 0.0025976, 512, 0.001241, 2048, 0.00066955, 32768, 0.00021612) * (0.85 + 0.15 * iterations / 20) / rounds6', name: 'before read in Foam::ISstream::nextValid' }
      - read: { file: 'processor#/constant/polyMesh/faces', bytes: 'round(interpolate(local_size, 4, 8185.7, 8, 8184, 16, 8170.6, 32, 8148.9, 64, 8148.8, 128, 8148.7, 512, 8148.7, 32768, 8148.7))' }
  # 'read of processor#/constant/polyMesh/owner'
  - repeat: rounds7
    as: i
    steps:
      - read: { file: 'processor#/constant/polyMesh/owner', bytes: 'round(interpolate(local_size, 4, 8177.5, 8, 8142.5, 16, 8091.6, 32, 8010.9, 64, 8009.3, 128, 8008.5, 512, 8007.9, 2048, 8007.7, 32768, 8007.7))' }
  # 'read of processor#/constant/polyMesh/neighbour'
  - repeat: rounds8
    as: i
    steps:
      - read: { file: 'processor#/constant/polyMesh/neighbour', bytes: 'round(interpolate(local_size, 4, 8168.5, 8, 8157.7, 16, 8111.6, 32, 7991.3, 64, 7989.3, 128, 7988.4, 512, 7987.6, 2048, 7987.4, 32768, 7987.4))' }
  # 'read of processor#/#/U'
  - repeat: rounds9
    as: i
    steps:
      - read: { file: 'processor#/#/U', bytes: 'round(interpolate(local_size, 4, 8156.4, 8, 8114.1, 16, 8052.5, 32, 7933.4, 64, 7930.3, 128, 7928.7, 512, 7927.5, 2048, 7927.2, 32768, 7927.2))' }
  # open of other files
  - compute: { time: 'work_share * interpolate(local_size, 4, 0.08676, 8, 0.033955, 16, 0.02645, 32, 0.015446, 64, 0.010815, 128, 0.0081048, 512, 0.0051137, 2048, 0.0034075, 32768, 0.0015327) * (0.58 + 0.42 * iterations / 20)', name: 'before stat in Foam::fileStat::fileStat' }
  - when: 'rank < max(1, round(interpolate(ranks, 4, 4, 8, 8, 16, 11, 64, 44, 128, 87, 512, 347, 2048, 1388, 32768, 22198)))'
    repeat: rounds10
    as: i
    steps:
      - open: { file: other files, index: i * ranks + rank }
  # allreduce at minor sites
  - repeat: 1
    steps:
      - allreduce: { bytes: 0 }
  # close of other files
  - repeat: 17
    as: i
    steps:
      - close: { file: other files, index: i * ranks + rank }
  # 'read of processor#/#/phi'
  - repeat: rounds11
    as: i
    steps:
      - read: { file: 'processor#/#/phi', bytes: 'round(interpolate(local_size, 4, 8159.3, 8, 8127.6, 16, 8064.8, 32, 7953.2, 64, 7950.5, 128, 7949.2, 512, 7948.2, 2048, 7948, 32768, 7947.9))' }
  # 'open of processor#/#'
  - repeat: rounds12
    as: i
    steps:
      - open: { file: 'processor#/#', index: i * ranks + rank }
  # read of other shared files
  - when: rank < 1
    repeat: 14
    as: i
    steps:
      - read: { file: other shared files, shared: true, bytes: 'round(interpolate(local_size, 4, 589.36, 8, 589.36, 16, 590.21, 32768, 590.21))', offset: 'i * round(interpolate(local_size, 4, 589.36, 8, 589.36, 16, 590.21, 32768, 590.21))' }
  # close of other shared files
  - when: rank < 1
    repeat: 7
    as: i
    steps:
      - close: { file: other shared files, shared: true, index: i }
  # read of other files
  - repeat: rounds13
    as: i
    steps:
      - read: { file: other files, bytes: 'round(interpolate(local_size, 4, 4116.9, 8, 4280.2, 16, 4440.4, 32, 4469.1, 32768, 4469.1))' }
  # 'alltoall in Foam::UPstream::allToAll'
  - repeat: rounds14
    steps:
      - compute: { time: 'work_share * interpolate(local_size, 4, 0.053712, 8, 0.030899, 16, 0.025789, 32, 0.013625, 64, 0.0094113, 128, 0.0068557, 512, 0.003977, 2048, 0.0024037, 32768, 0.0008853) * (0.49 + 0.51 * iterations / 20) / rounds14', name: 'before MPI_Alltoall in Foam::UPstream::allToAll' }
      - alltoall: { bytes: 'interpolate(local_size, 4, 16, 32768, 131072) * interpolate(ranks, 4, 0.25, 32768, 3.0518e-05)' }
  # send at minor sites
  - when: group1.size > 0
    repeat: rounds16
    as: i
    steps:
      - peers: { layout: mesh, dims: 2, degree: 'interpolate(ranks, 4, 1, 16, 1, 32, 1.8139, 64, 1.8773, 128, 1.9226, 512, 1.9796, 2048, 2.0111, 32768, 2.0396)', messages: 'interpolate(ranks, 4, 0.98148, 8, 1.0052, 16, 1.0667, 32, 1.0222, 64, 1.0543, 128, 0.97856, 512, 0.85618, 2048, 1.3001, 32768, 1.0012)', turn: i % turns15, group: group1, bytes: 'interpolate(local_size, 4, 8.6038, 8, 3.8958, 16, 6.2188, 32, 2.3043, 64, 1.5972, 128, 1.124, 512, 0.57183, 2048, 0.29623, 32768, 0.081301) * (0.99 + 0.01 * iterations / 20)' }
  # open of other shared files
  - when: 'rank < max(1, round(interpolate(ranks, 4, 2, 8, 2, 16, 4, 32, 7, 64, 13, 128, 25, 512, 90, 2048, 318, 32768, 3714)))'
    repeat: rounds17
    as: i
    steps:
      - open: { file: other shared files, shared: true, index: i }
  # 'send in Foam::UOPstream::write'
  - repeat: rounds19
    as: i
    steps:
      - compute: { time: 'work_share * interpolate(local_size, 4, 3.0421, 8, 1.6466, 16, 0.88281, 32, 0.605, 64, 0.43571, 128, 0.34832, 512, 0.26805, 2048, 0.22523, 32768, 0.16232) * (0 + 1 * iterations / 20) / rounds19', name: 'before MPI_Irecv in Foam::UIPstream::read' }
      - compute: { time: 'work_share * interpolate(local_size, 4, 0.034804, 8, 0.016858, 16, 0.013487, 32, 0.0098201, 64, 0.0082106, 128, 0.0073106, 512, 0.0062824, 2048, 0.0055283, 32768, 0.0041916) * (0.05 + 0.95 * iterations / 20) / rounds19', name: 'before MPI_Send in Foam::UOPstream::write' }
      - compute: { time: 'work_share * interpolate(local_size, 4, 0.033533, 8, 0.021579, 16, 0.01781, 32, 0.013969, 64, 0.012751, 128, 0.01227, 512, 0.012105, 2048, 0.012149, 32768, 0.011987) * (0 + 1 * iterations / 20) / rounds19', name: 'before MPI_Recv in Foam::UIPstream::read' }
      - peers: { layout: mesh, dims: 3, degree: 'interpolate(ranks, 4, 2.4173, 8, 4.1107, 16, 6.6074, 32, 7.9911, 64, 8.9315, 128, 9.572, 512, 10.337, 2048, 10.739, 32768, 11.09)', messages: 'interpolate(ranks, 4, 1.5961, 8, 2.4625, 16, 3.6561, 32, 4.3387, 64, 4.9658, 128, 5.4894, 512, 6.2438, 2048, 6.6154, 32768, 6.5428)', turn: i % turns18, spread: 1, bytes: 'interpolate(local_size, 4, 9070, 8, 4677.3, 16, 2243.2, 32, 1339.5, 64, 777.8, 128, 484.67, 512, 234.59, 2048, 137.56, 32768, 55.66) * (0.85 + 0.15 * iterations / 20)' }
  # 'allreduce in Foam::reduce'
  - repeat: rounds20
    steps:
      - allreduce: { bytes: 'interpolate(local_size, 4, 10.435, 8, 10.089, 16, 9.7567, 32, 9.5159, 64, 9.4664, 128, 9.4416, 512, 9.423, 2048, 9.4184, 32768, 9.4169)' }
  # 'send in Foam::UIPstream::read'
  - repeat: rounds22
    as: i
    steps:
      - peers: { layout: mesh, dims: 3, degree: 'interpolate(ranks, 4, 2.4083, 8, 4.0638, 16, 6.5045, 32, 7.7847, 64, 8.6425, 128, 9.2102, 512, 9.8674, 2048, 10.202, 32768, 10.49)', messages: 'interpolate(ranks, 4, 1.5378, 8, 2.4653, 16, 3.5998, 32, 4.423, 64, 5.1083, 128, 5.6944, 512, 6.6099, 2048, 7.1813, 32768, 7.4691)', turn: i % turns21, spread: 1, bytes: 'interpolate(local_size, 4, 4388, 8, 2446.2, 16, 1549.1, 32, 959.78, 64, 612.39, 128, 394.24, 512, 166.32, 2048, 70.914, 32768, 12.981) * (0.82 + 0.18 * iterations / 20)' }
  - compute: { time: 'work_share * interpolate(local_size, 4, 0.012395, 8, 0.00703, 16, 0.0043467, 32, 0.0030152, 64, 0.0023204, 128, 0.0019543, 512, 0.0015986, 2048, 0.0013899, 32768, 0.0010568) * (0.88 + 0.12 * iterations / 20)' }
  # The time for which the ranks wait for the slowest
  - when: rank == 0 and imbalance > 0
    compute: { time: 'compute_factor * max(0, imbalance) * ranks / max(1, ranks - 1) * interpolate(local_size, 4, 3.479, 8, 1.8669, 16, 1.0385, 32, 0.69387, 64, 0.49748, 128, 0.39547, 512, 0.3014, 2048, 0.25211, 32768, 0.18249) * (0 + 1 * iterations / 20)', name: 'before MPI_Irecv in Foam::UIPstream::read' }
