// The links of a node's GPUs. Each GPU has a link to the host, which neighbouring GPUs may share, and links
// to the other GPUs, through a switch or as a mesh. All links are full-duplex. Without links between GPUs,
// their traffic passes through the host's memory.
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
  const GpuSpec& spec_of(GpuAddress address) const { return network_.nodes()[address.node].gpu; }
  // Numbers the GPUs of the job.
  std::size_t number_of(GpuAddress address) const {
    return placement_.position_of(address.node) * max_gpus_ + address.gpu;
  }

  NodeIndex node_of(std::size_t number) const {
    return placement_.nodes().front() + static_cast<NodeIndex>(number / max_gpus_);
  }

  // Each of these adds the fraction `share` of a flow to the route.
  void add_host_link(GpuAddress address, bool is_outbound, double share, Route& route);
  // A port is all of a GPU's links to its peers together, or its host link if it has none.
  void add_port(GpuAddress address, bool is_outbound, double share, Route& route);

  // Each of these replaces the route.
  void find_host_copy(GpuAddress address, bool is_outbound, Route& route);
  void find_peer_copy(GpuAddress from, GpuAddress to, Route& route);

 private:
  struct Families {
    Links::Family& host;
    Links::Family& ports;
    Links::Family& pairs;
  };

  Families& families_of(GpuAddress address) { return families_[network_.nodes().type_index(address.node)]; }

  Network& network_;
  const Placement& placement_;
  int max_gpus_ = 0;
  std::vector<Families> families_;  // for each type of node
};

}  // namespace forerun::model
