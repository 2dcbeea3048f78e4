# Fitted to 24 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    write: 665 MB/s
    latency: 269 us
  locks:
    sharing: 0.02634
  client:
    bandwidth: 394 MB/s
calibration:
  error:
    io: 0.261
  measured:
    io:
      writes:
        bytes: [1048576 B, 1048576 B]
        nodes: [1, 4]
        ranks_per_node: [1, 32]
sources:
  storage.target.write: measured, fitted to files-small.csv; ± 11.0%
  storage.target.latency: estimate, fitted to files-small.csv, which does not determine it; ± 35.3%
  storage.locks.sharing: estimate, fitted to files-small.csv, which does not determine it; ± 168.7%
  storage.client.bandwidth: measured, fitted to files-small.csv; ± 3.1%
fitted_rows: 3c6da11d 538a97b0 5ddca5cf 623ff392 6a9538e2 7f71c9ce 7fc5001e 800badf9 804ccd77 8291a69d 83ff22b9 88fdb657 9c8cf791 a509bd78 a6286ac7 b25ec3d8 bff4429b c926ef73 d970312a dab2a7ac dd2f2e2c de9888ad eaeb2a61 ed1aa890
