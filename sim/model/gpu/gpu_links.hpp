// The links of a node's GPUs: to the host, which neighbours may share, and to each other, through a switch or
// as a mesh. Each has two directions. Without links between GPUs, their traffic passes the host's memory.
#pragma once

#include <vector>

#include "fabric/flow_engine.hpp"
#include "fabric/network.hpp"

namespace forerun::model {

struct GpuAddress {
  NodeIndex node = 0;
  int gpu = 0;

  auto operator<=>(const GpuAddress&) const = default;
};

class GpuLinks {
 public:
  GpuLinks(Links& links, Network& network, const Placement& placement);

  GpuAddress address_of(Rank rank) const { return {placement_.node_of(rank), placement_[rank].gpu}; }
  const GpuSpec& spec_of(GpuAddress at) const { return network_.nodes()[at.node].gpu; }
  // A number for each GPU of the job.
  std::size_t number_of(GpuAddress at) const { return placement_.position_of(at.node) * most_gpus_ + at.gpu; }

  // Each adds the part `share` of a flow to the route.
  void add_host_link(GpuAddress at, bool is_outbound, double share, Route& route);
  // A GPU's links to all its peers as one, or else its host link.
  void add_port(GpuAddress at, bool is_outbound, double share, Route& route);

  // Each replaces the route.
  void find_host_copy(GpuAddress at, bool is_outbound, Route& route);
  void find_peer_copy(GpuAddress from, GpuAddress to, Route& route);

 private:
  struct Families {
    Links::Family& host;
    Links::Family& ports;
    Links::Family& pairs;
  };

  Families& families_of(GpuAddress at) { return families_[network_.nodes().type_index(at.node)]; }

  Network& network_;
  const Placement& placement_;
  int most_gpus_ = 0;
  std::vector<Families> families_;  // for each type of node
};

}  // namespace forerun::model
