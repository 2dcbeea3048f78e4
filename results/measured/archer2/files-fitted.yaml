# Fitted to 5 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    write: 7.5 GB/s
    jitter: 422 us
  locks:
    sharing: 0.03
  client:
    bandwidth: 1.7 GB/s
mpiio:
  copy_rate: 4.45 GB/s
calibration:
  error:
    io: 0.0932
  measured:
    io:
      mpiio_writes:
        nodes: [1, 16]
        ranks_per_node: [128, 128]
sources:
  storage.target.write: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  storage.locks.sharing: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  storage.target.jitter: estimate, fitted to files-small.csv, which does not determine it; ± 75.0%
  mpiio.copy_rate: estimate, fitted to files-small.csv, which does not determine it; ± 152.2%
  storage.client.bandwidth: measured, fitted to files-small.csv; ± 6.1%
fitted_rows: 0ec0de4c 1e013179 5bd8995e 9139ca5a a6728b77
