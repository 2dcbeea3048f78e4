// Turns NCCL kernels into NCCL calls, where the profiles state their size and group. Other kernels keep their
// durations. The kernels of all ranks are registered first, because a kernel becomes a call only if every
// profiled member has a matching kernel.
#pragma once

#include <map>

#include "traces/kineto/events.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::kineto {

class Collectives {
  // Identifies a sequence of calls that match in order: a group's collectives, or its messages from one rank
  // to another.
  struct SequenceKey {
    std::string group;
    std::vector<Rank> members;
    Rank sender = no_peer;
    Rank receiver = no_peer;

    auto operator<=>(const SequenceKey&) const = default;
  };

  struct SequenceState {
    // The number of registered calls; after `finish_counting`, the number of calls left to convert.
    std::map<Rank, std::int64_t> calls;
    const Communicator* members = nullptr;
  };

 public:
  struct Candidate {
    std::pair<const SequenceKey, SequenceState>* sequence =
        nullptr;  // null for an activity that stays unchanged
    Bytes bytes;
    CollectiveKind kind = CollectiveKind::allreduce;
  };

  explicit Collectives(Recording& recording) : recording_(recording) {}

  Candidate register_kernel(Rank rank, const Activity& activity, Operation::Action& action);

  // Returns the number of ranks that the groups need, or 0 if no kernel can be turned into a call.
  int finish_counting();

  // Converts a kernel to its NCCL call. Must be called for each of a rank's kernels in order.
  void convert(Rank rank, const Candidate& candidate, Operation& operation);

  // Returns the recorded duration of the kernels that have become calls, on the rank where it is longest.
  Seconds simulated_time() const;

 private:
  Recording& recording_;
  std::map<SequenceKey, SequenceState> sequences_;
  std::map<Rank, Seconds> simulated_;
};

}  // namespace forerun::traces::kineto
