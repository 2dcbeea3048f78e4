#include "engine/job.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace forerun {

Tenant::Tenant(Machine& machine, Node tree, std::uint64_t seed, Recordings& recordings)
    : machine_(machine), workload_(std::move(tree), seed, recordings, &machine.network->nodes()) {}

void Tenant::place(std::vector<NodeIndex> offered, std::uint64_t seed) {
  const auto wanted = workload_.copies();
  for (std::size_t used = 0; wanted ? std::ssize(copies_) < *wanted : offered.size() >= used;) {
    try {
      copies_.emplace_back(machine_, workload_, seed, offered);
    } catch (const Conflict&) {
      if (wanted || copies_.empty()) throw;
      break;  // the nodes that are left are of the wrong type
    }
    const auto& taken = copies_.back().allocation.placement.nodes();
    used = taken.size();
    nodes_.insert(nodes_.end(), taken.begin(), taken.end());
    std::erase_if(offered, [&](NodeIndex node) { return std::ranges::binary_search(taken, node); });
  }
  std::ranges::sort(nodes_);
}

void Tenant::follow(Tenant& earlier) {
  earlier.followers_.push_back(this);
  ++holds_;
}

void Tenant::submit() {
  machine_.fabric.at(workload_.start(), Callback::to<&Tenant::release>(this));
}

void Tenant::assume_memory_bound(double share) {
  for (auto& copy : copies_) {
    copy.allocation.cpus.assume_memory_bound(share);
    copy.allocation.gpus.assume_memory_bound(share);
  }
}

void Tenant::begin_alone() {
  followers_.clear();
  begin(copies_.front());
}

void Tenant::release() {
  if (--holds_ > 0) return;
  for (auto& copy : copies_) begin(copy);
}

void Tenant::begin(Copy& copy) {
  began_ = machine_.fabric.now();
  auto& allocation = copy.allocation;
  allocation.began = began_;
  allocation.on_lane_end = Callback::to<&Tenant::lane_ended>(this);
  for (Rank rank = 0; rank < allocation.placement.ranks(); ++rank) {
    int number = 0;
    for (auto& stream : workload_.program().open(rank, allocation.number)) {
      copy.lanes.emplace_back(allocation, rank, number++,
                              tap ? tap(rank, std::move(stream)) : std::move(stream));
      ++running_lanes_;
    }
  }
  if (may_skip) copy.steady_state.emplace(allocation, copy.lanes);
}

void Tenant::lane_ended() {
  if (auto& steady_state = copies_.front().steady_state) steady_state->lane_ended();
  if (--running_lanes_ > 0) return;
  for (Tenant* follower : followers_) follower->release();
}

Seconds Tenant::ended() const {
  Seconds latest;
  for (const auto& copy : copies_) {
    for (const auto& lane : copy.lanes) latest = std::max(latest, lane.clock());
  }
  return latest;
}

double Tenant::progress() const {
  constexpr std::size_t samples = 16;
  const auto& lanes = copies_.front().lanes;
  double sum = 0;
  for (std::size_t sample = 0; sample < samples && !lanes.empty(); ++sample) {
    sum += lanes[sample * lanes.size() / samples].progress();
  }
  return sum / samples;
}

}  // namespace forerun
