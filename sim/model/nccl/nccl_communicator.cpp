#include "model/nccl/nccl_communicator.hpp"

#include <algorithm>
#include <cmath>

namespace forerun::model {

NcclCommunicator::NcclCommunicator(std::vector<GpuAddress> gpus, Patterns& patterns, const Links& links,
                                   const NcclSettings& settings, bool may_reduce_in_switch)
    : gpus_(static_cast<double>(gpus.size())),
      patterns_(patterns),
      links_(links),
      settings_(settings),
      may_reduce_in_switch_(may_reduce_in_switch) {
  std::ranges::sort(gpus);
  for (const auto& i : gpus) {
    if (groups_.empty() || groups_.back().front().node != i.node) groups_.emplace_back();
    groups_.back().push_back(i);
  }
}

const NcclCommunicator::Pattern& NcclCommunicator::pattern(Route (Patterns::*make)(const NodeGroups&),
                                                           std::optional<Pattern>& cached,
                                                           double sent_by_a_gpu) {
  if (cached) return *cached;
  auto route = (patterns_.*make)(groups_);
  const Seconds path = std::exchange(route.latency, {});
  patterns_.limit_to_channels(groups_.front().front(), sent_by_a_gpu, route);
  Bandwidth rate = route.cap;
  for (const auto& hop : route.hops) rate = std::min(rate, links_[hop.link].capacity / hop.share);
  return cached.emplace(Pattern{std::move(route), path, rate});
}

// Returns the schedule, and its time on an otherwise idle machine.
std::pair<NcclCommunicator::Schedule, Seconds> NcclCommunicator::schedule_of(
    Algorithm algorithm, const NcclSettings::Protocol& protocol, CollectiveKind kind, Bytes bytes) {
  const auto nodes = static_cast<double>(groups_.size());
  const auto with_total_time = [](const Pattern& traffic, Bytes flow_bytes, Seconds startup,
                                  Seconds min_duration = {}) {
    return std::pair(Schedule{&traffic.route, flow_bytes, startup, min_duration},
                     startup + std::max(min_duration, flow_bytes / traffic.rate));
  };
  if (algorithm == Algorithm::ring) {
    const auto& ring = pattern(&Patterns::ring, ring_, 1);
    const double rounds = kind == CollectiveKind::allreduce ? 2 : 1;
    const double steps = rounds * (gpus_ - 1);
    const double network_steps = nodes == 1       ? 0
                                 : has_root(kind) ? nodes - 1
                                                  : std::ceil(steps * nodes / gpus_);
    return with_total_time(ring, bytes * (has_root(kind) ? 1 : steps / gpus_) / protocol.ring_efficiency,
                           protocol.base + protocol.hop * (steps - network_steps),
                           (protocol.ring_hop + ring.path) * network_steps);
  }
  const bool is_tree = algorithm == Algorithm::tree;
  const auto& trees =
      is_tree ? pattern(&Patterns::tree, tree_, 2) : pattern(&Patterns::in_switch, in_switch_, 1);
  const Seconds tree_latency = (protocol.tree_hop + trees.path) * 2 * std::floor(std::log2(nodes));
  if (!is_tree) return with_total_time(trees, bytes, settings_.switch_latency + tree_latency);
  return with_total_time(trees, bytes / protocol.tree_efficiency,
                         protocol.base + protocol.hop * 2 * (gpus_ / nodes - 1) + tree_latency);
}

NcclCommunicator::Schedule NcclCommunicator::alltoall(Bytes bytes) {
  const auto& traffic = pattern(&Patterns::alltoall, alltoall_, 1 - 1 / gpus_);
  const auto& messages = settings_.messages;
  const double remote_peers = gpus_ - gpus_ / static_cast<double>(groups_.size());
  const Seconds overhead =
      bytes / gpus_ <= messages.small_limit ? messages.small_overhead : messages.overhead;
  return {&traffic.route, bytes, messages.base + overhead * remote_peers + traffic.path};
}

bool NcclCommunicator::allows(Algorithm algorithm, Bytes bytes_per_rank) const {
  if (algorithm == Algorithm::in_switch && !may_reduce_in_switch_) return false;
  if (settings_.forced_algorithm) return algorithm == settings_.forced_algorithm;
  if (!settings_.tree_limit || groups_.size() == 1) return true;
  return (algorithm == Algorithm::tree) == (bytes_per_rank <= *settings_.tree_limit);
}

bool NcclCommunicator::allows(std::size_t protocol, Bytes bytes_per_rank) const {
  if (settings_.forced_protocol) return protocol == settings_.forced_protocol;
  for (std::size_t i = 0; i <= protocol; ++i) {
    const auto& limit = settings_.protocols.at(i).limit;
    if (limit && bytes_per_rank <= *limit) return i == protocol;
  }
  return !settings_.protocols.at(protocol).limit;
}

NcclCommunicator::Schedule NcclCommunicator::choose(CollectiveKind kind, Bytes bytes) {
  static const Route empty_route;
  if (gpus_ == 1) return {&empty_route};
  if (kind == CollectiveKind::alltoall) return alltoall(bytes);
  const Bytes bytes_per_rank = bytes / gpus_;
  // As in NCCL, the ring replaces an algorithm that the hardware does not support.
  const bool has_choice = kind == CollectiveKind::allreduce &&
                          (may_reduce_in_switch_ || settings_.forced_algorithm != Algorithm::in_switch);
  std::pair best{Schedule{}, Seconds::infinite()};
  const auto consider = [&](Algorithm algorithm, std::size_t protocol) {
    if (has_choice ? !allows(algorithm, bytes_per_rank) : algorithm != Algorithm::ring) return;
    const auto schedule = schedule_of(algorithm, settings_.protocols.at(protocol), kind, bytes);
    if (schedule.second < best.second) best = schedule;
  };
  for (std::size_t protocol = 0; protocol < settings_.protocols.size(); ++protocol) {
    if (!allows(protocol, bytes_per_rank)) continue;
    consider(Algorithm::ring, protocol);
    consider(Algorithm::tree, protocol);
  }
  consider(Algorithm::in_switch, settings_.protocols.size() - 1);
  return best.first;
}

}  // namespace forerun::model
