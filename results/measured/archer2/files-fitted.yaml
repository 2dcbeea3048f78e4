# Fitted to 5 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    write: 7.5 GB/s
  locks:
    sharing: 0.03
  client:
    bandwidth: 1.67 GB/s
mpiio:
  copy_rate: 5.02 GB/s
  pack_rate: 5.23 GB/s
  by_stripe: false
calibration:
  measured:
    io:
      mpiio_writes:
        nodes: [1, 16]
        ranks_per_node: [128, 128]
sources:
  storage.target.write: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  storage.locks.sharing: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  mpiio.copy_rate: estimate, fitted to files-small.csv, which does not determine it; ± 147.8%
  mpiio.pack_rate: estimate, fitted to files-small.csv, which does not determine it; ± 151.6%
  storage.client.bandwidth: measured, fitted to files-small.csv; ± 4.2%
  mpiio.by_stripe: measured, fitted to files-small.csv; fits clearly better than the opposite
fitted_rows: 0ec0de4c 1e013179 5bd8995e 9139ca5a a6728b77
