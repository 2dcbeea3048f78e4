// The links within nodes: one for each node's memory bus, and one from each socket to the others.
#pragma once

#include <vector>

#include "fabric/links.hpp"
#include "platform/nodes.hpp"
#include "result/remedy.hpp"

namespace forerun::inline fabric {

class NodeMemory {
 public:
  NodeMemory(const Nodes& nodes, Links& links) : nodes_(nodes) {
    for (const auto& type : nodes.types()) {
      by_type_.push_back(&links.add_family("node memory", resource_of(type, nodes)).of_nodes(1));
      const auto path = type.path_of("memory.between_sockets");
      const auto rate = type.between_sockets.value_or(Bandwidth());
      sockets_by_type_.push_back(
          &links
               .add_family("links between sockets",
                           {path, subsystem::memory, "the busiest socket sends " + to_string(rate),
                            set_option(path, rate * 2)})
               .of_nodes(type.cpu.sockets));
    }
  }

  static Resource resource_of(const NodeType& type, const Nodes& nodes) {
    const auto path = type.path_of("memory.bandwidth");
    const auto bandwidth = type.cpu.memory.peak;
    return {path, subsystem::memory, "the busiest node's memory moves " + to_string(bandwidth),
            nodes.names().empty() ? set_option(path, bandwidth * 2) : Remedy()};
  }

  LinkId of(NodeIndex node) {
    return by_type_[nodes_.type_index(node)]->at(node, nodes_[node].cpu.memory.peak);
  }

  void add_copy(NodeIndex node, int from_socket, int to_socket, Route& route) {
    route.add(of(node));
    const auto& type = nodes_[node];
    if (from_socket == to_socket || !type.between_sockets) return;
    route.add(sockets_by_type_[nodes_.type_index(node)]->at(
        static_cast<std::size_t>(node) * type.cpu.sockets + from_socket, *type.between_sockets));
  }

 private:
  const Nodes& nodes_;
  std::vector<Links::Family*> by_type_;
  std::vector<Links::Family*> sockets_by_type_;
};

}  // namespace forerun::inline fabric
