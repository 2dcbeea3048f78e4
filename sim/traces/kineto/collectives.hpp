// Makes NCCL's calls of the kernels whose size and group the profiles state. The others keep their durations.
// The kernels of all ranks are noted first, as a call can be made only if each of them has it.
#pragma once

#include <map>

#include "traces/kineto/events.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::kineto {

class Collectives {
  // Of the calls that have to match each other in order: a group's collectives, or its messages from one rank
  // to another.
  struct Parties {
    std::string group;
    std::vector<Rank> members;
    Rank sender = no_peer;
    Rank receiver = no_peer;

    auto operator<=>(const Parties&) const = default;
  };

  struct BusyTime {
    std::map<Rank, std::int64_t> calls;  // noted; once settled, those that are left to restore
    const Communicator* members = nullptr;
  };

 public:
  struct Ticket {
    std::pair<const Parties, BusyTime>* sequence = nullptr;  // null for what is to stay as it is
    Bytes bytes;
    CollectiveKind kind = CollectiveKind::allreduce;
  };

  explicit Collectives(Recording& recording) : recording_(recording) {}

  Ticket note(Rank rank, const Activity& activity, Operation::Action& action);

  // Returns the ranks that the groups need, or 0 if no kernel can be turned into a call.
  int settle();

  // For each of a rank's kernels in turn.
  void restore(Rank rank, const Ticket& ticket, Operation& operation);

  // The recorded duration of the kernels that have become calls, on the rank where it is longest.
  Seconds simulated_time() const;

 private:
  Recording& recording_;
  std::map<Parties, BusyTime> sequences_;
  std::map<Rank, Seconds> simulated_;
};

}  // namespace forerun::traces::kineto
