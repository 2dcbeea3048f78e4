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
                                                           std::optional<Pattern>& kept,
                                                           double sent_by_a_gpu) {
  if (kept) return *kept;
  auto route = (patterns_.*make)(groups_);
  const Seconds path = std::exchange(route.latency, {});
  patterns_.limit_to_channels(groups_.front().front(), sent_by_a_gpu, route);
  Bandwidth rate = route.cap;
  for (const auto& hop : route.hops) rate = std::min(rate, links_[hop.link].capacity / hop.share);
  return kept.emplace(Pattern{std::move(route), path, rate});
}

// Returns the schedule, and its time on an otherwise idle machine.
std::pair<NcclCommunicator::Schedule, Seconds> NcclCommunicator::schedule_of(
    Algorithm algorithm, const NcclSettings::Protocol& protocol, CollectiveKind kind, Bytes bytes) {
  const auto nodes = static_cast<double>(groups_.size());
  const auto timed = [](const Pattern& on, Bytes moved, Seconds lead, Seconds least = {}) {
    return std::pair(Schedule{&on.route, moved, lead, least}, lead + std::max(least, moved / on.rate));
  };
  if (algorithm == Algorithm::ring) {
    const auto& ring = pattern(&Patterns::ring, ring_, 1);
    const double rounds = kind == CollectiveKind::allreduce ? 2 : 1;
    const double steps = rounds * (gpus_ - 1);
    const double between = nodes == 1 ? 0 : has_root(kind) ? nodes - 1 : std::ceil(steps * nodes / gpus_);
    return timed(ring, bytes * (has_root(kind) ? 1 : steps / gpus_) / protocol.ring_efficiency,
                 protocol.base + protocol.hop * (steps - between), (protocol.ring_hop + ring.path) * between);
  }
  const bool is_tree = algorithm == Algorithm::tree;
  const auto& trees =
      is_tree ? pattern(&Patterns::tree, tree_, 2) : pattern(&Patterns::in_switch, in_switch_, 1);
  const Seconds climbing = (protocol.tree_hop + trees.path) * 2 * std::floor(std::log2(nodes));
  if (!is_tree) return timed(trees, bytes, settings_.switch_latency + climbing);
  return timed(trees, bytes / protocol.tree_efficiency,
               protocol.base + protocol.hop * 2 * (gpus_ / nodes - 1) + climbing);
}

NcclCommunicator::Schedule NcclCommunicator::alltoall(Bytes bytes) {
  const auto& all = pattern(&Patterns::alltoall, alltoall_, 1 - 1 / gpus_);
  const auto& messages = settings_.messages;
  const double far_peers = gpus_ - gpus_ / static_cast<double>(groups_.size());
  const Seconds overhead =
      bytes / gpus_ <= messages.small_limit ? messages.small_overhead : messages.overhead;
  return {&all.route, bytes, messages.base + overhead * far_peers + all.path};
}

bool NcclCommunicator::allows(Algorithm algorithm, Bytes piece) const {
  if (algorithm == Algorithm::in_switch && !may_reduce_in_switch_) return false;
  if (settings_.forced_algorithm) return algorithm == settings_.forced_algorithm;
  if (!settings_.tree_limit || groups_.size() == 1) return true;
  return (algorithm == Algorithm::tree) == (piece <= *settings_.tree_limit);
}

bool NcclCommunicator::allows(std::size_t protocol, Bytes piece) const {
  if (settings_.forced_protocol) return protocol == settings_.forced_protocol;
  for (std::size_t i = 0; i <= protocol; ++i) {
    const auto& limit = settings_.protocols.at(i).limit;
    if (limit && piece <= *limit) return i == protocol;
  }
  return !settings_.protocols.at(protocol).limit;
}

NcclCommunicator::Schedule NcclCommunicator::choose(CollectiveKind kind, Bytes bytes) {
  static const Route nowhere;
  if (gpus_ == 1) return {&nowhere};
  if (kind == CollectiveKind::alltoall) return alltoall(bytes);
  const Bytes piece = bytes / gpus_;
  // As in NCCL, the ring replaces an algorithm that the hardware does not support.
  const bool has_choice = kind == CollectiveKind::allreduce &&
                          (may_reduce_in_switch_ || settings_.forced_algorithm != Algorithm::in_switch);
  std::pair best{Schedule{}, Seconds::infinite()};
  const auto consider = [&](Algorithm algorithm, std::size_t protocol) {
    if (has_choice ? !allows(algorithm, piece) : algorithm != Algorithm::ring) return;
    const auto schedule = schedule_of(algorithm, settings_.protocols.at(protocol), kind, bytes);
    if (schedule.second < best.second) best = schedule;
  };
  for (std::size_t protocol = 0; protocol < settings_.protocols.size(); ++protocol) {
    if (!allows(protocol, piece)) continue;
    consider(Algorithm::ring, protocol);
    consider(Algorithm::tree, protocol);
  }
  consider(Algorithm::in_switch, settings_.protocols.size() - 1);
  return best.first;
}

}  // namespace forerun::model
