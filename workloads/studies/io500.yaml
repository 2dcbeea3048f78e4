# The phases of IO500 for two fictional offers. To compare your own, extend this study and replace the offers.
title: Which file system does best in the phases of IO500?
platform: gpu-cluster

applications:
  ior-easy-write: { workload: io500 }
  ior-easy-read: { workload: io500, params: { writes: 0 } }
  ior-hard-write: { workload: io500, params: { hard: 1 } }
  ior-hard-read: { workload: io500, params: { hard: 1, writes: 0 } }
  mdtest-easy-write: { workload: io500, params: { mdtest: 1 } }
  mdtest-easy-stat: { workload: io500, params: { mdtest: 1, writes: 0 } }
  mdtest-easy-delete: { workload: io500, params: { mdtest: 1, deletes: 1 } }
  mdtest-hard-write: { workload: io500, params: { mdtest: 1, hard: 1 } }
  mdtest-hard-stat: { workload: io500, params: { mdtest: 1, hard: 1, writes: 0 } }
  mdtest-hard-delete: { workload: io500, params: { mdtest: 1, hard: 1, deletes: 1 } }

offers:
  Lustre:
    set:
      platform.storage.target: { size: 200 TB, redundancy: { data: 8, parity: 2 } }
      platform.storage.stripe.count: 1
  NFS:
    set:
      platform.storage: { model: nfs, metadata: { servers: 8, rate: 10000 op/s, latency: 500 us } }
      platform.storage.target: { size: 150 TB, write: 1 GB/s, latency: 1 ms, redundancy: { data: 36, parity: 4, chunk: 1 KiB } }

constraints: [platform.storage.capacity >= 2 PB]
