// The load that NCCL's algorithms put on each link, per byte of the buffer. GPUs are ordered by node. Traffic
// between two nodes is spread over the adapters nearest to their GPUs, and stays on the same rail. Channels
// start at different GPUs, so each GPU of a node carries an equal part. For n GPUs, with g of them in a node:
//   ring       each GPU forwards 1; the caller multiplies by (n - 1) / n for each pass around the ring
//   tree       two mirrored binary trees of nodes, with 1/2 up and down each edge, and a chain in each node
//   in switch  the same trees; each GPU sends and receives 1 + 1 / g
//   alltoall   1 / n between any two GPUs
#pragma once

#include <span>

#include "model/gpu/gpu_links.hpp"
#include "model/nccl/nccl_settings.hpp"

namespace forerun::model {

// The GPUs of a communicator, by node.
using NodeGroups = std::vector<std::vector<GpuAddress>>;

class Patterns {
 public:
  Patterns(Links& fabric_links, Network& network, GpuLinks& links, const NcclSettings& settings);

  // The latency of each route is the latency of its longest path between nodes.
  Route ring(const NodeGroups& groups);
  Route tree(const NodeGroups& groups);
  Route in_switch(const NodeGroups& groups);
  Route alltoall(const NodeGroups& groups);
  Route message(GpuAddress from, GpuAddress to);

  // Caps the route at the rate of the GPU's channels, given that the GPU sends the fraction `share` of each
  // byte.
  void limit_to_channels(GpuAddress gpu, double share, Route& route);

 private:
  using NodeGroup = std::span<const GpuAddress>;

  void add_within(NodeGroup group, double share, Route& route);
  void add_between(NodeGroup from, NodeGroup to, double share, double efficiency, Route& route);
  void add_trees(const NodeGroups& groups, Route& route);
  std::vector<std::int16_t> adapters_of(NodeGroup group) const;

  Network& network_;
  GpuLinks& links_;
  const NcclSettings& settings_;
  std::vector<Links::Family*> channels_;  // by node type
  Route stripe_route_;
};

}  // namespace forerun::model
