# Fitted to 26 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: two-hardware.yaml
storage:
  target:
    read: 2 GB/s
    write: 1 GB/s
    latency: 1.39 ms
  metadata:
    rate: 14500 op/s
    latency: 230 us
    change_rate: 751 op/s
  link:
    efficiency: 0.8072
  client:
    cached_rate: 8.79 GB/s
    overhead: 501 ns
  scratch:
    read: 1.87 GB/s
    write: 2.58 GB/s
    latency: 54.1 us
calibration:
  error:
    io: 2.17
  measured:
    io:
      reads:
        bytes: [256 B, 4194304 B]
        nodes: [1, 1]
        ranks_per_node: [1, 1]
      writes:
        bytes: [65536 B, 4194304 B]
        nodes: [1, 1]
        ranks_per_node: [1, 1]
sources:
  storage.target.read: estimate, fitted to two-benchmarks.csv, which does not determine it; ± 171.8%
  storage.target.write: estimate, fitted to two-benchmarks.csv, which does not determine it; ± 171.8%
  storage.target.latency: measured, fitted to two-benchmarks.csv; ± 12.0%
  storage.metadata.rate: estimate, fitted to two-benchmarks.csv, which does not determine it; ± 163.5%
  storage.metadata.latency: estimate, fitted to two-benchmarks.csv, which does not determine it; ± 75.7%
  storage.metadata.change_rate: measured, fitted to two-benchmarks.csv; ± 23.2%
  storage.link.efficiency: measured, fitted to two-benchmarks.csv; ± 9.6%
  storage.client.cached_rate: measured, fitted to two-benchmarks.csv; ± 13.0%
  storage.client.overhead: estimate, fitted to two-benchmarks.csv, which does not determine it; ± 67.6%
  storage.scratch.read: estimate, fitted to two-benchmarks.csv, which does not determine it; ± 29.1%
  storage.scratch.write: estimate, fitted to two-benchmarks.csv, which does not determine it; ± 109.7%
  storage.scratch.latency: measured, fitted to two-benchmarks.csv; ± 20.6%
fitted_rows: 02348205 09daa789 17e37e4d 1f0d0f16 201bc2cf 20a3ef78 227d0e8d 3f5bec02 48ab1906 54c1bd41 555d1e6e 5fb779d1 61071f3a 6b0bf7be 7c0aec70 7c7476d0 83150829 8430b264 97a2a20b a0709441 ad6647a3 b1262c8a e10128dd e99c6577 f8c63c7d fed55d0a
