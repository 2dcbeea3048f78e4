# Three generations of GPUs for one budget, each at its best layout. The prices and the power are invented.
title: Which GPUs train Llama 3 70B fastest for 4 million?

applications:
  llama:
    workload: ../llama3-70b.yaml
    transformer: { search: all }

offers:
  H100:
    platform: dgx-h100-pod
    set: { platform.nodes: 16 }
    cost: 245000 * platform.nodes
    power: 10.2 kW * platform.nodes
  B200:
    platform: dgx-b200-pod
    set: { platform.nodes: 9 }
    cost: 430000 * platform.nodes
    power: 14.3 kW * platform.nodes
  GB200:
    platform: gb200-nvl72
    set: { platform.nodes: 18 }
    cost: 215000 * platform.nodes
    power: 6.7 kW * platform.nodes

set: { workload.nodes: platform.nodes }
currency: USD
budget: 4e6
