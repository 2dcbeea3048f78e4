# Fitted to 14 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    write: 646 MB/s
    jitter: 966 us
  locks:
    sharing: 0.12
  client:
    rate: 727 MB/s
mpiio:
  copy_rate: 4.91 GB/s
  pack_rate: 1.96 GB/s
  by_stripe: false
calibration:
  error:
    io: 0.226
  measured:
    io:
      mpiio_writes:
        nodes: [1, 16]
        ranks_per_node: [1, 36]
sources:
  storage.target.write: measured, fitted to files-small.csv; ± 9.9%
  storage.locks.sharing: estimate, fitted to files-small.csv, which does not determine it; ± 47.4%
  storage.target.jitter: estimate, fitted to files-small.csv, which does not determine it; ± 76.2%
  mpiio.copy_rate: estimate, fitted to files-small.csv, which does not determine it; ± 83.9%
  mpiio.pack_rate: estimate, fitted to files-small.csv, which does not determine it; ± 34.9%
  storage.client.rate: measured, fitted to files-small.csv; ± 9.0%
  mpiio.by_stripe: measured, fitted to files-small.csv; fits clearly better than the opposite
fitted_rows: 07253d40 1b667e68 360fe6c2 480370cd 5c96a880 6cef3f51 85ba30bc 8be0ca78 96070c06 9e6a4d76 bb0e22d8 c62b3a48 cc75edd5 d7401664
