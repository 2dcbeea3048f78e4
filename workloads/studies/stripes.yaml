title: Which stripe settings suit a checkpoint on Perlmutter?
platform: perlmutter
workload: checkpoint

set:
  workload.node_type: cpu
  workload.placement: random                     # a busy machine allocates scattered nodes

sweep:                                           # the first design is the site's default, with one shared file
  workload.params.ranks_per_file: [512, 8, 1]
  workload.files.checkpoint.stripe.count: { from: 1, to: 256, factor: 4 }
  workload.files.checkpoint.stripe.size: [1 MiB, 16 MiB, 256 MiB]

sensitivity:
  - platform.storage.target.write
  - platform.storage.target.latency
  - platform.storage.metadata.rate
  - platform.network.link.bandwidth
  - workload.params.call
