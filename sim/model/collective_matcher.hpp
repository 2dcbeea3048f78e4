// Matches the collective calls on one communicator, for MPI, NCCL and MPI-IO: the Nth call of each member
// belongs to the Nth collective.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/location.hpp"
#include "model/deadlock.hpp"
#include "ops/communicator.hpp"

namespace forerun::model {

// `State` is what the library keeps for one collective.
template <class State>
class CollectiveMatcher {
 public:
  struct Instance : State {
    std::int64_t number = 0;
    CollectiveEntry first;
    int entered = 0;
    int left = 0;
    std::vector<CollectiveEntry> mismatched;  // the calls that differ from the first
  };

  explicit CollectiveMatcher(const Communicator& members) : members_(members), next_(members.size()) {}

  // The instance keeps its address until it is closed.
  Instance& enter(int member, const CollectiveEntry& entry) {
    const auto [found, is_new] = open_.try_emplace(next_[member]++);
    Instance& instance = found->second;
    if (is_new) {
      instance.number = found->first;
      instance.first = entry;
    }
    ++instance.entered;
    if (!entry.matches(instance.first)) instance.mismatched.push_back(entry);
    return instance;
  }

  // Closes the instance when the last of the simulated members leaves.
  void leave(Instance& instance, int simulated_members) {
    if (++instance.left == simulated_members) close(instance);
  }
  void close(const Instance& instance) { open_.erase(std::int64_t{instance.number}); }

  // Returns null if no collective is open.
  const Instance* oldest() const { return open_.empty() ? nullptr : &open_.begin()->second; }

  const std::map<std::int64_t, Instance>& open() const { return open_; }

  // Reports the first collective that lacks a member, or in which the members' calls differ.
  void describe_deadlock(Deadlock& deadlock) const {
    for (const auto& [number, instance] : open_) {
      if (instance.entered == members_.size() && instance.mismatched.empty()) continue;
      std::vector<Rank> present;
      std::vector<Rank> absent;
      for (int member = 0; member < members_.size(); ++member)
        (next_[member] > number ? present : absent).push_back(members_.rank_at(member));
      return deadlock.add_incomplete_collective(number, instance.first, instance.mismatched, present, absent);
    }
  }

 private:
  const Communicator& members_;
  std::vector<std::int64_t> next_;  // for each member, the number of its next call
  std::map<std::int64_t, Instance> open_;
};

}  // namespace forerun::model
