# The smallest platform, with round values that make results easy to check by hand.
name: two-nodes
nodes: 2
node:
  cpu: { cores: 1, speed: 1 GFLOP/s }
network:
  topology: star
  link: { bandwidth: 1 GB/s, latency: 1 us }

sources:
  node: estimate, made up
  network: estimate, made up
