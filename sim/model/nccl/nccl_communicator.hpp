// The GPUs of one NCCL communicator, and the schedule of a collective on them. With n GPUs on N nodes, and
// the time T for the collective's flow:
//   ring       latency + steps within nodes x hop + max(steps between nodes x (ring hop + path), T)
//   tree       latency + 2 ((n / N - 1) x hop + log2 N x (tree hop + path)) + T
//   in switch  switch latency + 2 log2 N x (tree hop + path) + T
//   alltoall   latency + peers on other nodes x overhead + path + T
// A ring takes n - 1 steps, and twice as many for an allreduce. It moves the buffer in slices, so the waits
// at its network hops overlap with the transfer of other slices. The fastest schedule is chosen, unless a
// size limit decides.
#pragma once

#include "model/nccl/patterns.hpp"
#include "ops/operation.hpp"

namespace forerun::model {

class NcclCommunicator {
 public:
  struct Schedule {
    const Route* route;
    Bytes bytes;           // the size of the flow
    Seconds startup;       // the time before the flow starts
    Seconds min_duration;  // the minimum time after that, however small the flow is
  };

  NcclCommunicator(std::vector<GpuAddress> gpus, Patterns& patterns, const Links& links,
                   const NcclSettings& settings, bool may_reduce_in_switch);

  Schedule choose(CollectiveKind kind, Bytes bytes);

 private:
  using Algorithm = NcclSettings::Algorithm;

  // The traffic of one algorithm. The route's latency is kept apart in `path`, and `rate` is the route's
  // bandwidth on an idle machine.
  struct Pattern {
    Route route;
    Seconds path;
    Bandwidth rate;
  };

  const Pattern& pattern(Route (Patterns::*make)(const NodeGroups&), std::optional<Pattern>& cached,
                         double sent_by_a_gpu);
  std::pair<Schedule, Seconds> schedule_of(Algorithm algorithm, const NcclSettings::Protocol& protocol,
                                           CollectiveKind kind, Bytes bytes);
  Schedule alltoall(Bytes bytes);
  bool allows(Algorithm algorithm, Bytes bytes_per_rank) const;
  bool allows(std::size_t protocol, Bytes bytes_per_rank) const;

  NodeGroups groups_;
  double gpus_;
  Patterns& patterns_;
  const Links& links_;
  const NcclSettings& settings_;
  bool may_reduce_in_switch_;
  std::optional<Pattern> ring_;
  std::optional<Pattern> tree_;
  std::optional<Pattern> in_switch_;
  std::optional<Pattern> alltoall_;
};

}  // namespace forerun::model
