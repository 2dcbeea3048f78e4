#include "engine/job.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace forerun::engine {

Job::Job(Machine& machine, Node tree, std::uint64_t seed, traces::Recordings& recordings)
    : machine_(machine), workload_(std::move(tree), seed, recordings, &machine.network->nodes()) {}

void Job::place(std::vector<NodeIndex> offered, std::uint64_t seed) {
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

void Job::follow(Job& earlier) {
  earlier.followers_.push_back(this);
  ++holds_;
}

void Job::submit() {
  machine_.engine.at(workload_.start(), Callback::to<&Job::release>(this));
}

void Job::assume_memory_bound(double share) {
  for (auto& copy : copies_) {
    copy.allocation.cpus.assume_memory_bound(share);
    copy.allocation.gpus.assume_memory_bound(share);
  }
}

void Job::begin_alone() {
  followers_.clear();
  begin(copies_.front());
}

void Job::release() {
  if (--holds_ > 0) return;
  for (auto& copy : copies_) begin(copy);
}

void Job::begin(Copy& copy) {
  began_ = machine_.engine.now();
  auto& allocation = copy.allocation;
  allocation.began = began_;
  allocation.on_thread_end = Callback::to<&Job::thread_ended>(this);
  for (Rank rank = 0; rank < allocation.placement.ranks(); ++rank) {
    int number = 0;
    for (auto& stream : workload_.program().open(rank, allocation.number)) {
      copy.threads.emplace_back(allocation, rank, number++,
                                tap ? tap(rank, std::move(stream)) : std::move(stream));
      ++running_threads_;
    }
  }
  if (may_skip) copy.steady_state.emplace(allocation, copy.threads);
}

void Job::thread_ended() {
  if (auto& steady_state = copies_.front().steady_state) steady_state->thread_ended();
  if (--running_threads_ > 0) return;
  for (Job* follower : followers_) follower->release();
}

Seconds Job::ended() const {
  Seconds latest;
  for (const auto& copy : copies_) {
    for (const auto& thread : copy.threads) latest = std::max(latest, thread.clock());
  }
  return latest;
}

double Job::progress() const {
  constexpr std::size_t samples = 16;
  const auto& threads = copies_.front().threads;
  double sum = 0;
  for (std::size_t sample = 0; sample < samples && !threads.empty(); ++sample) {
    sum += threads[sample * threads.size() / samples].progress();
  }
  return sum / samples;
}

}  // namespace forerun::engine
