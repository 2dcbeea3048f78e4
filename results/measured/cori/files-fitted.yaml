# Fitted to 12 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    write: 2.39 GB/s
    latency: 834 us
    stream_rate: 254 MB/s
  locks:
    handover: 2 ms
    sharing: 0.01916
calibration:
  error:
    io: 0.283
  measured:
    io:
      writes:
        bytes: [1048576 B, 8388608 B]
        nodes: [1, 8]
        ranks_per_node: [16, 16]
sources:
  storage.target.write: measured, fitted to files-small.csv; ± 10.6%
  storage.target.latency: estimate, fitted to files-small.csv, which does not determine it; ± 171.7%
  storage.locks.handover: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  storage.locks.sharing: estimate, fitted to files-small.csv, which does not determine it; ± 164.5%
  storage.target.stream_rate: measured, fitted to files-small.csv; ± 10.2%
fitted_rows: 07913578 27adf25d 28715378 4222a076 4255f9ca 49929ff1 90daeb7d 98796ad1 a2c71247 b3496967 b3d402c7 d63a458a
