#include "model/fold.hpp"

namespace forerun::model {

int Fold::simulated_members(const Communicator& communicator) const {
  return is_used() ? static_cast<int>(find(communicator)->represented.size()) : communicator.size();
}

Channel Fold::twin_of(const Channel& channel) const {
  const bool is_own_twin =
      !is_used() || placement_.node_of(channel.sender) == placement_.node_of(channel.receiver);
  return is_own_twin ? channel : classes_.twins.at(channel);
}

// A node's own links follow its class, so they are only looked up when a flow crosses them.
const Fold::Class<LinkId>& Fold::class_of_link(LinkId link) {
  if (const auto known = classes_.links.find(link); known != classes_.links.end()) return known->second;
  const auto owner = links_.owner_of(link).value();
  const auto& [node, size] = class_of(owner.node);
  return classes_.links[link] = {links_.counterpart_of(link, node), size};
}

void Fold::fold_route(Route& route, int copies) {
  std::erase_if(route.hops, [this](const Hop& hop) { return !links_[hop.link].can_limit; });
  for (auto& hop : route.hops) {
    const auto& [link, size] = class_of_link(hop.link);
    hop = {link, static_cast<float>(static_cast<double>(hop.share) * copies / size)};
  }
  route.merge_repeated_links();
}

}  // namespace forerun::model
