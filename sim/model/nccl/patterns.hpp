// What NCCL's algorithms put on each link, for each byte of the buffer. GPUs are taken node by node, and
// traffic between two nodes is spread over the adapters nearest to their GPUs, each to its like: a rail.
// Channels start at different GPUs, so each GPU of a node bears an equal part. For n GPUs, g of them in a
// node:
//   ring       each passes on 1; the caller multiplies by (n - 1) / n for each time round
//   tree       two mirrored binary trees of nodes, with 1/2 up and down each edge, and a chain in each node
//   in switch  the same trees; each GPU sends and gets 1 + 1 / g
//   alltoall   1 / n between any two
#pragma once

#include <span>

#include "model/gpu/gpu_links.hpp"
#include "model/nccl/nccl_settings.hpp"

namespace forerun::model {

// The GPUs of a communicator, by node.
using NodeGroups = std::vector<std::vector<GpuAddress>>;

class Patterns {
 public:
  Patterns(Links& all, Network& network, GpuLinks& links, const NcclSettings& settings);

  // The latency of each is that of its longest path between nodes.
  Route ring(const NodeGroups& teams);
  Route tree(const NodeGroups& teams);
  Route in_switch(const NodeGroups& teams);
  Route alltoall(const NodeGroups& teams);
  Route message(GpuAddress from, GpuAddress to);

  // Caps the route at what the GPU's channels move, if it sends `share` of each byte.
  void limit_to_channels(GpuAddress gpu, double share, Route& route);

 private:
  using NodeGroup = std::span<const GpuAddress>;

  void add_within(NodeGroup team, double share, Route& route);
  void add_between(NodeGroup from, NodeGroup to, double share, double efficiency, Route& route);
  void add_trees(const NodeGroups& teams, Route& route);
  std::vector<std::int16_t> adapters_of(NodeGroup team) const;

  Network& network_;
  GpuLinks& links_;
  const NcclSettings& settings_;
  std::vector<Links::Family*> channels_;  // by node type
  Route one_;
};

}  // namespace forerun::model
