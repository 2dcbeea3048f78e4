name: "NVIDIA H100 80GB HBM3"
nodes: 1
node:
  cpu:
    cores: 16
    speed: "40 GFLOP/s"
    as_recorded: true
  gpus: 1
  gpu:
    sms: 132
    l2:
      size: "52428800 B"
    memory:
      size: "85017493504 B"
    part: "h100"
network:
  link:
    bandwidth: "100 Gb/s"
    latency: "1 us"
sources:
  node.gpu.sms: "measured, as NVIDIA H100 80GB HBM3 reports it"
  node.gpu.l2.size: "measured, as NVIDIA H100 80GB HBM3 reports it"
  node.gpu.memory.size: "measured, as NVIDIA H100 80GB HBM3 reports it"
  node.cpu.speed: "estimate, which no case depends on"
  network: "estimate, which no case depends on"
