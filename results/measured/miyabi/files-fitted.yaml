# Fitted to 9 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: files-hardware.yaml
storage:
  target:
    read: 12.5 GB/s
    write: 9 GB/s
  metadata:
    rate: 228000 op/s
    latency: 156 us
    change_rate: 88600 op/s
    directory_rate: 163000 op/s
  link:
    efficiency: 0.9259
  client:
    cached_rate: 9.28 GB/s
    overhead: 3.6 us
calibration:
  error:
    io: 7.73
  measured:
    io:
      reads:
        bytes: [4096 B, 16777216 B]
        nodes: [10, 10]
        ranks_per_node: [64, 64]
      writes:
        bytes: [16777216 B, 16777216 B]
        nodes: [10, 10]
        ranks_per_node: [64, 64]
sources:
  storage.target.read: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  storage.target.write: estimate, fitted to files-small.csv, which does not determine it; ± 171.8%
  storage.metadata.rate: estimate, fitted to files-small.csv, which does not determine it; ± 43.9%
  storage.metadata.latency: estimate, fitted to files-small.csv, which does not determine it; ± 171.7%
  storage.metadata.change_rate: estimate, fitted to files-small.csv, which does not determine it; ± 58.8%
  storage.metadata.directory_rate: estimate, fitted to files-small.csv, which does not determine it; ± 59.4%
  storage.link.efficiency: estimate, fitted to files-small.csv, which does not determine it; ± 43.0%
  storage.client.cached_rate: estimate, fitted to files-small.csv, which does not determine it; ± 170.3%
  storage.client.overhead: estimate, fitted to files-small.csv, which does not determine it; ± 69.7%
fitted_rows: 3d20a000 622d905e 705ae0e3 80817e53 9142f1d1 ac4804b0 aeee8c1d e8ede86b f4f4c2f1
