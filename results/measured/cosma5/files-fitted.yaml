# Fitted to 10 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    write: 1.2 GB/s
  locks:
    sharing: 0.01
  client:
    rate: 1.51 GB/s
    bandwidth: 7.36 GB/s
mpiio:
  copy_rate: 4.23 GB/s
  rank_overhead: 55.2 us
calibration:
  error:
    io: 0.199
  measured:
    io:
      mpiio_writes:
        nodes: [1, 16]
        ranks_per_node: [16, 16]
      writes:
        bytes: [1073741824 B, 1073741824 B]
        nodes: [1, 16]
        ranks_per_node: [16, 16]
sources:
  storage.target.write: measured, fitted to files-small.csv; ± 6.6%
  storage.locks.sharing: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  mpiio.copy_rate: estimate, fitted to files-small.csv, which does not determine it; ± 153.1%
  mpiio.rank_overhead: estimate, fitted to files-small.csv, which does not determine it; ± 49.9%
  storage.client.rate: estimate, fitted to files-small.csv, which does not determine it; ± 45.9%
  storage.client.bandwidth: estimate, fitted to files-small.csv, which does not determine it; ± 33.2%
fitted_rows: 2b5dbec1 323f591a 6843ff02 6bebc9ed a87edbfa beeefbce bfc6b9e7 cea32a9c cfd44cfb d85562ca
