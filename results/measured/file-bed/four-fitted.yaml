# Fitted to 26 points by forerun calibrate fit. Uncertainties are one standard deviation.
extends: four-hardware.yaml
storage:
  target:
    read: 2 GB/s
    write: 1 GB/s
    latency: 250 us
  metadata:
    rate: 15500 op/s
    latency: 183 us
    change_rate: 847 op/s
  link:
    efficiency: 0.9718
    burst: 15355 B
  client:
    cached_rate: 14.5 GB/s
    overhead: 472 ns
  scratch:
    read: 1.87 GB/s
    write: 2.82 GB/s
    latency: 52 us
calibration:
  error:
    io: 2.55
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
  storage.target.read: estimate, fitted to four-benchmarks.csv, which does not determine it; ± 171.8%
  storage.target.write: estimate, fitted to four-benchmarks.csv, which does not determine it; ± 171.8%
  storage.target.latency: measured, fitted to four-benchmarks.csv; ± 13.0%
  storage.metadata.rate: estimate, fitted to four-benchmarks.csv, which does not determine it; ± 160.8%
  storage.metadata.latency: estimate, fitted to four-benchmarks.csv, which does not determine it; ± 53.3%
  storage.metadata.change_rate: measured, fitted to four-benchmarks.csv; ± 21.9%
  storage.link.efficiency: measured, fitted to four-benchmarks.csv; ± 4.7%
  storage.link.burst: measured, fitted to four-benchmarks.csv; ± 20.9%
  storage.client.cached_rate: measured, fitted to four-benchmarks.csv; ± 10.8%
  storage.client.overhead: measured, fitted to four-benchmarks.csv; ± 23.4%
  storage.scratch.read: measured, fitted to four-benchmarks.csv; ± 12.1%
  storage.scratch.write: estimate, fitted to four-benchmarks.csv, which does not determine it; ± 81.1%
  storage.scratch.latency: measured, fitted to four-benchmarks.csv; ± 11.7%
fitted_rows: 0350d92d 05cd86e9 07c734d6 082746b6 103d648c 2f909999 305610a1 3c243cd9 4165a34f 5c17baac 6a9ceb50 6b3cb090 73c813d9 8f8f9f13 903f4773 9a172b67 acb9b1ac bad2ae5b cb0d4743 ce3b0b23 db481f43 e25b274d e5425dc0 fade55cf fae0bb3d fcfa1fc7
