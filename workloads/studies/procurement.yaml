# A tender with three offers. The vendors, prices and machines are invented, and every value is an estimate.
title: Which offer gets the most work done for 20 million?

applications:
  climate:
    workload: stencil
    weight: 5
    nodes: 16
    ranks_per_gpu: 1
    params: { n: cbrt(2048^3 / ranks), iterations: 100 }   # strong scaling of one cube
    memory: { gpu: 24 * cells }
  turbulence: { workload: spectral, weight: 3, nodes: 16, params: { transforms: 4 }, minimum: 1.5 }
  learning: { workload: training, weight: 2, nodes: 16, params: { iterations: 1, batch: 128 } }

reference:                                       # the machine that is being replaced
  platform: gpu-cluster
  set:
    platform.node.gpu: { speed: 20 TFLOP/s, memory: { size: 40 GiB, bandwidth: 1.5 TB/s } }
    platform.network.link.bandwidth: 100 Gb/s

platform: gpu-cluster
offers:
  Vendor A:                                      # the most GPUs, on a tapered network
    params: { node_price: 105000 }
    set: { platform.nodes: 160, platform.network.oversubscription: 4 }
  Vendor B:                                      # fewer GPUs, on a faster network
    params: { node_price: 135000 }
    set:
      platform.nodes: 128
      platform.network: { oversubscription: 1, link: { bandwidth: 400 Gb/s } }
  Vendor C:                                      # fat nodes with more memory
    params: { node_price: 265000 }
    set:
      platform.nodes: 64
      platform.node: { gpus: 8, nics: 8, gpu: { memory: { size: 140 GiB, bandwidth: 4.8 TB/s } } }
      platform.network: { oversubscription: 1, rails: true }
    applications:
      climate: { nodes: 8 }
      turbulence: { nodes: 8 }
      learning: { nodes: 8 }

sweep:                                           # all vendors charge the same for storage
  platform.storage.servers: [16, 24, 32]

currency: EUR
cost:
  nodes: node_price * platform.nodes
  storage: 90000 * platform.storage.servers
power:
  nodes: 1.2 kW * platform.nodes + 700 W * platform.gpus
  storage: 2 kW * platform.storage.servers
budget: 20e6
power_cap: 700 kW

score: throughput
seeds: 3
sensitivity: all
