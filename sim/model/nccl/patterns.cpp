#include "model/nccl/patterns.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "core/text.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

// If there are more other nodes than this, an evenly spaced sample represents them.
constexpr std::size_t max_partners = 32;

double size_of(const auto& group) {
  return static_cast<double>(group.size());
}

Route with_merged_links(Route route) {
  route.merge_repeated_links();
  return route;
}

}  // namespace

Patterns::Patterns(Links& fabric_links, Network& network, GpuLinks& links, const NcclSettings& settings)
    : network_(network), links_(links), settings_(settings) {
  const std::string path = "platform.nccl.channel_rate";
  for (const auto& type : network.nodes().types()) {
    const Bandwidth rate = settings.channel_rate(type.gpu);
    channels_.push_back(&fabric_links.add_family(
        "NCCL channels", {path, "NCCL",
                          fmt::format("a GPU sends on {} of {} each",
                                      format_count(settings.channels, "channel"), to_string(rate)),
                          set_option(path, rate * 2)}));
  }
}

void Patterns::limit_to_channels(GpuAddress gpu, double share, Route& route) {
  channels_[network_.nodes().type_index(gpu.node)]->cap(
      route, settings_.channel_rate(links_.spec_of(gpu)) * settings_.channels / share, links_.number_of(gpu));
}

std::vector<std::int16_t> Patterns::adapters_of(NodeGroup group) const {
  const auto& type = network_.nodes()[group.front().node];
  std::vector<std::int16_t> nearest;
  for (const auto& [node, gpu] : group) {
    const int first = gpu * type.nics / type.gpus;
    for (int nic = first; nic < std::max(first + 1, (gpu + 1) * type.nics / type.gpus); ++nic) {
      if (nearest.empty() || nearest.back() < nic) nearest.push_back(static_cast<std::int16_t>(nic));
    }
  }
  return nearest;
}

// Each GPU sends and receives `share`. In a mesh, only the links within the group can be used.
void Patterns::add_within(NodeGroup group, double share, Route& route) {
  if (group.size() == 1) return;
  const auto& type = network_.nodes()[group.front().node];
  const double usable = type.gpu.is_mesh ? (size_of(group) - 1) / (type.gpus - 1) : 1;
  for (const auto& i : group) {
    for (const bool is_outbound : {true, false})
      links_.add_port(i, is_outbound, share / usable / settings_.gpu_link_efficiency, route);
  }
}

void Patterns::add_between(NodeGroup from, NodeGroup to, double share, double efficiency, Route& route) {
  const auto out = adapters_of(from);
  const auto in = adapters_of(to);
  const auto stripes = std::lcm(out.size(), in.size());
  for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
    network_.route({from.front().node, out[stripe % out.size()]}, {to.front().node, in[stripe % in.size()]},
                   stripe_route_);
    for (const auto& hop : stripe_route_.hops)
      route.add(hop.link, hop.share * share / static_cast<double>(stripes) / efficiency);
    route.latency = std::max(route.latency, stripe_route_.latency);
  }
  for (const auto& i : from) links_.add_host_link(i, true, share / size_of(from), route);
  for (const auto& i : to) links_.add_host_link(i, false, share / size_of(to), route);
}

Route Patterns::ring(const NodeGroups& groups) {
  Route route;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto& group = groups[i];
    add_within(group, groups.size() == 1 ? 1 : 1 - 1 / size_of(group), route);
    if (groups.size() > 1)
      add_between(group, groups[(i + 1) % groups.size()], 1, settings_.link_efficiency, route);
  }
  return with_merged_links(std::move(route));
}

// A node that has children in one of the two trees is a leaf in the other.
void Patterns::add_trees(const NodeGroups& groups, Route& route) {
  const auto last = groups.size() - 1;
  for (std::size_t child = 1; child <= last; ++child) {
    const auto parent = (child - 1) / 2;
    for (const auto& [one, other] : {std::pair(child, parent), std::pair(last - child, last - parent)}) {
      add_between(groups[one], groups[other], 0.5, settings_.link_efficiency, route);
      add_between(groups[other], groups[one], 0.5, settings_.link_efficiency, route);
    }
  }
}

Route Patterns::tree(const NodeGroups& groups) {
  Route route;
  // The inner GPUs of a chain send both up and down.
  for (const auto& group : groups) add_within(group, group.size() > 2 ? 2 : 1, route);
  add_trees(groups, route);
  return with_merged_links(std::move(route));
}

Route Patterns::in_switch(const NodeGroups& groups) {
  Route route;
  for (const auto& group : groups)
    add_within(group, (1 + 1 / size_of(group)) / settings_.switch_efficiency, route);
  add_trees(groups, route);
  return with_merged_links(std::move(route));
}

Route Patterns::alltoall(const NodeGroups& groups) {
  double gpus = 0;
  for (const auto& group : groups) gpus += size_of(group);
  const auto other_nodes = groups.size() - 1;
  const auto partners = std::min(other_nodes, max_partners);
  Route route;
  for (const auto& group : groups) add_within(group, (size_of(group) - 1) / gpus, route);
  for (std::size_t partner = 0; partner < partners; ++partner) {
    const auto distance = 1 + (2 * partner + 1) * other_nodes / (2 * partners);
    const double nodes_per_partner = static_cast<double>(other_nodes) / static_cast<double>(partners);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const auto& other = groups[(i + distance) % groups.size()];
      add_between(groups[i], other, nodes_per_partner * size_of(groups[i]) * size_of(other) / gpus,
                  settings_.messages.link_efficiency, route);
    }
    route.merge_repeated_links();
  }
  return with_merged_links(std::move(route));
}

Route Patterns::message(GpuAddress from, GpuAddress to) {
  Route route;
  if (from.node != to.node) {
    add_between({&from, 1}, {&to, 1}, 1, settings_.messages.link_efficiency, route);
  } else if (from != to) {
    links_.find_peer_copy(from, to, route);
    for (auto& hop : route.hops) hop.share = static_cast<float>(1 / settings_.gpu_link_efficiency);
    route.latency = {};
  }
  return with_merged_links(std::move(route));
}

}  // namespace forerun::model
