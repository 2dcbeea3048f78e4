# Written by forerun trace scale. Use --ranks to run this model on another number of ranks.
ranks: 32
recorded_on: { cpu: { boost: 1, cores: 2, efficiency: 1, flops_per_cycle: 31.884057969713723, ipc: 1.66, numa_domains: 1, sockets: 1, speed: 132505175983 }, memory: { bandwidth: 152243339384, core_bandwidth: 57091252269, efficiency: 0.75 }, ranks_per_node: 32 }
params:
  steps: 20
  atoms: 43776
  local_size: ranks * (43776 / atoms)^1
  compute_factor: 1
  imbalance: 'interpolate(local_size, 4, 1.0667, 8, 1.0718, 16, 1.1287, 32, 1.147, 64, 1.1788, 128, 1.2261, 512, 1.4037, 2048, 1.7582, 32768, 3.2869) - 1'
  work_share: 'compute_factor * max(0, 1 + min(imbalance, -imbalance / max(1, ranks - 1)))'
  turns4: 'max(1, round(interpolate(ranks, 4, 50, 8, 25, 16, 13, 32, 7, 64, 6, 2048, 6, 32768, 7)))'
  rounds5: 'max(1, round(interpolate(ranks, 4, 4, 8, 5, 16, 7, 32, 8, 64, 9, 128, 10, 512, 12, 2048, 14, 32768, 18) * (0.5 + 0.5 * steps / 20)))'
  rounds6: 'max(1, round(interpolate(ranks, 4, 20, 8, 23, 16, 33, 32, 36, 64, 41, 128, 45, 512, 53, 2048, 61, 32768, 79) * (0.5 + 0.5 * steps / 20)))'
  rounds7: 'max(1, round(interpolate(ranks, 4, 1434, 8, 1437, 16, 1442, 32, 1428, 512, 1428, 2048, 1427, 32768, 1427) * (0.44 + 0.56 * steps / 20)))'
  turns8: 'max(1, round(interpolate(ranks, 4, 50, 8, 25, 16, 13, 32, 7, 64, 6, 32768, 6)))'
  rounds9: 'max(1, round(interpolate(ranks, 4, 3036, 8, 3044, 16, 4578, 32, 4536, 64, 4976, 128, 5380, 512, 6142, 2048, 6901, 32768, 8539) * (0.42 + 0.58 * steps / 20)))'
  rounds10: 'max(1, round(interpolate(ranks, 4, 3120, 8, 3128, 16, 4704, 32, 4662, 64, 5115, 128, 5530, 512, 6314, 2048, 7095, 32768, 8780) * (0.41 + 0.59 * steps / 20)))'
  rounds11: 'max(1, round(interpolate(ranks, 4, 93, 2048, 93, 32768, 94) * (0.87 + 0.13 * steps / 20)))'
  rounds12: 'max(1, round(42 * (0.05 + 0.95 * steps / 20)))'
notes:
  - 'This model was learned from traces of 4, 8, 16 and 32 ranks.'
  - 'Each call site is one loop, which keeps its totals and its kind of peers, but not its place among the other sites.'
  - 'atoms is taken to be the amount of data, which the ranks share.'
  - steps is taken to be a number of steps.
self_check: it may be 39% off in bytes sent at 128 ranks
scaling_error: '1.334^(max(0, log2(ranks / 32) / 4, log2(local_size / 32), log2(4 / local_size)) / 2) - 1'
steps:
  # create of log.lammps
  - when: rank < 1
    repeat: 1
    as: i
    steps:
      - create: { file: log.lammps, index: i * ranks + rank }
  # open of in.reaxc.hns
  - when: rank < 1
    repeat: 1
    as: i
    steps:
      - open: { file: in.reaxc.hns, index: i * ranks + rank }
  # open of data.hns-equil
  - repeat: 1
    as: i
    steps:
      - open: { file: data.hns-equil, shared: true, index: i }
  # close of data.hns-equil
  - when: 'rank < max(1, round(interpolate(ranks, 4, 3, 8, 5, 16, 9, 32, 17, 64, 33, 128, 65, 512, 257, 2048, 1025, 32768, 16385)))'
    repeat: 2
    as: i
    steps:
      - close: { file: data.hns-equil, shared: true, index: i }
  # 'bcast in LAMMPS_NS::ReadData::header'
  - repeat: 22
    steps:
      - bcast: { bytes: 16.182 }
  # bcast at minor sites
  - repeat: 12
    steps:
      - bcast: { bytes: 14.25 }
  # 'bcast in LAMMPS_NS::utils::read_lines_from_file'
  - repeat: 2
    steps:
      - bcast: { bytes: 9054.5 * 2.9978 }
  - repeat: 4
    steps:
      - bcast: { bytes: 9054.5 * 0.0011044 }
  # read of data.hns-equil
  - when: rank < 1
    repeat: 15
    as: i
    steps:
      - read: { file: data.hns-equil, shared: true, bytes: round(3646.1), offset: i * round(3646.1) }
  # allgather at minor sites
  - repeat: 1
    steps:
      - allgather: { bytes: 4 }
  # 'allgatherv in LAMMPS_NS::Replicate::replicate_by_bbox'
  - repeat: 1
    steps:
      - allgatherv: { bytes: 'interpolate(local_size, 4, 7296, 32768, 0.89062)' }
  # 'bcast in ReaxFF::Read_Force_Field'
  - repeat: 8
    steps:
      - bcast: { bytes: 9865.5 }
  # open of ffield.reax.hns
  - when: rank < 1
    repeat: 1
    as: i
    steps:
      - open: { file: ffield.reax.hns, index: i * ranks + rank }
  # close of ffield.reax.hns
  - when: rank < 1
    repeat: 4
    as: i
    steps:
      - close: { file: ffield.reax.hns, index: i * ranks + rank }
  # read of ffield.reax.hns
  - when: rank < 1
    repeat: 6
    as: i
    steps:
      - read: { file: ffield.reax.hns, bytes: round(3628) }
  # 'bcast in LAMMPS_NS::Input::file'
  - repeat: 79
    steps:
      - bcast: { bytes: 12.506 }
  # reduce at minor sites
  - repeat: 4
    steps:
      - reduce: { bytes: 7 }
  # barrier at minor sites
  - repeat: 7
    steps:
      - barrier: {}
  # send at minor sites
  - repeat: rounds5
    as: i
    steps:
      - peers: { layout: grid, dims: 3, degree: 'interpolate(ranks, 4, 2, 8, 2.8824, 16, 3.8462, 32, 4.84, 64, 5.3892, 128, 5.7957, 512, 6, 32768, 6)', messages: 'interpolate(ranks, 4, 1, 32, 1, 64, 0.99564, 128, 1.0025, 512, 1.0042, 2048, 1.0038, 32768, 0.99501)', turn: i % turns4, bytes: 'interpolate(local_size, 4, 62802, 8, 39355, 16, 30686, 32, 20921, 64, 14911, 128, 10666, 512, 5495.9, 2048, 2847.5, 32768, 771.06) * interpolate(ranks, 4, 5.3051, 8, 4.9514, 16, 5.0525, 32, 4.863, 64, 4.9121, 128, 4.863, 512, 4.7893, 2048, 4.7367, 32768, 4.7648)' }
  - repeat: rounds6
    as: i
    steps:
      - peers: { layout: grid, dims: 3, degree: 'interpolate(ranks, 4, 2, 8, 2.8824, 16, 3.8462, 32, 4.84, 64, 5.3892, 128, 5.7957, 512, 6, 32768, 6)', messages: 'interpolate(ranks, 4, 1, 32, 1, 64, 0.99564, 128, 1.0025, 512, 1.0042, 2048, 1.0038, 32768, 0.99501)', turn: i % turns4, bytes: 'interpolate(local_size, 4, 62802, 8, 39355, 16, 30686, 32, 20921, 64, 14911, 128, 10666, 512, 5495.9, 2048, 2847.5, 32768, 771.06) * interpolate(ranks, 4, 0.13898, 8, 0.141, 16, 0.14038, 32, 0.14155, 64, 0.14124, 128, 0.14155, 512, 0.14204, 2048, 0.1424, 32768, 0.14221)' }
  # 'allreduce in LAMMPS_NS::FixQEqReaxFF::parallel_dot'
  - repeat: rounds7
    steps:
      - allreduce: { bytes: 8 }
  # read of in.reaxc.hns
  - when: rank < 1
    repeat: 2
    as: i
    steps:
      - read: { file: in.reaxc.hns, bytes: round(414) }
  # 'send in LAMMPS_NS::CommBrick::reverse_comm'
  - repeat: rounds9
    as: i
    steps:
      - compute: { time: 'work_share * interpolate(local_size, 4, 13, 8, 6.9708, 16, 3.8022, 32, 2.042, 64, 1.153, 128, 0.68102, 512, 0.26565, 2048, 0.10758, 32768, 0.014705) * (0.27 + 0.73 * steps / 20) / rounds9', name: 'before MPI_Irecv in LAMMPS_NS::CommBrick::reverse_comm' }
      - peers: { layout: grid, dims: 3, degree: 'interpolate(ranks, 4, 2, 8, 2.6667, 16, 3.6, 32, 4.5, 64, 5.0108, 128, 5.3873, 512, 5.8784, 2048, 6, 32768, 6)', messages: 'interpolate(ranks, 4, 1, 8, 1, 16, 1, 32, 1, 64, 1, 128, 0.99993, 512, 0.99994, 2048, 0.99994, 32768, 0.99994)', turn: i % turns8, spread: 0.61, bytes: 'interpolate(local_size, 4, 28377, 8, 20767, 16, 15409, 32, 11561, 64, 8748.3, 128, 6674.3, 512, 3963.1, 2048, 2400.8, 32768, 913.7) * (0.99 + 0.01 * steps / 20)' }
  # 'send in LAMMPS_NS::CommBrick::forward_comm'
  - repeat: rounds10
    as: i
    steps:
      - compute: { measured: 'work_share * interpolate(local_size, 4, 1.5471, 8, 0.82396, 16, 0.43663, 32, 0.24781, 64, 0.1569, 128, 0.11477, 512, 0.087084, 2048, 0.07579, 32768, 0.04415) * (0.36 + 0.64 * steps / 20) / rounds10', serial: 1, name: 'before MPI_Irecv in LAMMPS_NS::CommBrick::forward_comm' }
      - peers: { layout: grid, dims: 3, degree: 'interpolate(ranks, 4, 2, 8, 2.6667, 16, 3.6, 32, 4.5, 64, 5.0108, 128, 5.3873, 512, 5.8784, 2048, 6, 32768, 6)', messages: 'interpolate(ranks, 4, 1, 8, 1, 16, 1, 32, 1, 64, 0.99993, 128, 0.99996, 512, 0.99995, 2048, 0.99994, 32768, 0.99998)', turn: i % turns8, spread: 0.59, bytes: 'interpolate(local_size, 4, 28199, 8, 20634, 16, 15313, 32, 11488, 64, 8693.3, 128, 6632.4, 512, 3938.3, 2048, 2385.8, 32768, 907.99) * (0.99 + 0.01 * steps / 20)' }
  # allreduce at minor sites
  - repeat: rounds11
    steps:
      - allreduce: { bytes: 'interpolate(local_size, 4, 9.2473, 8, 9.2654, 16, 9.2473, 32, 9.2473, 128, 9.2473, 32768, 9.2473) * (0.97 + 0.03 * steps / 20)' }
  # 'allreduce in LAMMPS_NS::FixQEqReaxFF::parallel_norm'
  - repeat: rounds12
    steps:
      - allreduce: { bytes: 8 }
  # write of log.lammps
  - when: rank < 1
    repeat: 3
    as: i
    steps:
      - write: { file: log.lammps, bytes: 'round(interpolate(local_size, 4, 1272, 8, 1273.9, 16, 1272.3, 32768, 1272.3) * (0.95 + 0.05 * steps / 20))' }
  # 'allreduce in LAMMPS_NS::FixQEqReaxFF::calculate_Q'
  - repeat: rounds12
    steps:
      - allreduce: { bytes: 8 }
  # close of log.lammps
  - when: rank < 1
    repeat: 1
    as: i
    steps:
      - close: { file: log.lammps, index: i * ranks + rank }
  # close of in.reaxc.hns
  - when: rank < 1
    repeat: 1
    as: i
    steps:
      - close: { file: in.reaxc.hns, index: i * ranks + rank }
  - compute: { measured: 'work_share * interpolate(local_size, 4, 0.0589, 8, 0.034318, 16, 0.018799, 32, 0.012844, 64, 0.0091909, 128, 0.0071045, 512, 0.0046446, 2048, 0.0029092, 32768, 0.0008279) * (0.97 + 0.03 * steps / 20)', serial: 0.999 }
  # The time for which the ranks wait for the slowest
  - when: rank == 0 and imbalance > 0
    compute: { time: 'compute_factor * max(0, imbalance) * ranks / max(1, ranks - 1) * interpolate(local_size, 4, 14.606, 8, 7.829, 16, 4.2576, 32, 2.3027, 64, 1.3191, 128, 0.8029, 512, 0.35738, 2048, 0.18628, 32768, 0.059683) * (0.28 + 0.72 * steps / 20)', name: 'before MPI_Irecv in LAMMPS_NS::CommBrick::reverse_comm' }
