// Finds the pattern whose peers and locality are most like those of a call site.
#pragma once

#include "ops/peer_graph.hpp"
#include "scale/sites/call_sites.hpp"

namespace forerun::scale {

struct PeerLayout {
  PeerGraph::Layout layout = PeerGraph::Layout::all;
  int dimensions = 3;
  GroupShape shape = GroupShape::all;  // of the groups within which the pattern holds

  bool is_lattice() const { return layout == PeerGraph::Layout::mesh || layout == PeerGraph::Layout::grid; }
  std::string name() const;
  std::string description() const;
};

PeerLayout find_peer_layout(const CallSite& site, const Runs& runs);

}  // namespace forerun::scale
