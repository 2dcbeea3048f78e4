# Fitted to 22 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    write: 918 MB/s
    jitter: 7.38 ms
  locks:
    sharing: 0.02386
  client:
    rate: 780 MB/s
mpiio:
  copy_rate: 5.01 GB/s
  rank_overhead: 24.7 us
  by_stripe: false
calibration:
  error:
    io: 0.186
  measured:
    io:
      mpiio_writes:
        nodes: [1, 8]
        ranks_per_node: [16, 16]
sources:
  storage.target.write: measured, fitted to files-small.csv; ± 7.0%
  storage.locks.sharing: estimate, fitted to files-small.csv, which does not determine it; ± 165.0%
  storage.target.jitter: measured, fitted to files-small.csv; ± 11.6%
  mpiio.copy_rate: estimate, fitted to files-small.csv, which does not determine it; ± 168.7%
  mpiio.rank_overhead: estimate, fitted to files-small.csv, which does not determine it; ± 104.2%
  storage.client.rate: measured, fitted to files-small.csv; ± 18.5%
  mpiio.by_stripe: measured, fitted to files-small.csv; fits clearly better than the opposite
fitted_rows: 04ac8aa5 4b0a727d 4da45b56 4f1d8855 55d91a56 5740d976 5c8e11c0 76bf513d 86afefd5 8cbcdcc0 96fa6934 99a9b8c0 a4fd3457 aa86e4f6 aeaf2e9f b1296301 ba1b3763 d2269037 de0fa247 e33037d1 e7dc5699 fbbcaa4d
