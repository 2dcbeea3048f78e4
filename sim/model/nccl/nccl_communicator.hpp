// One communicator's GPUs, and how a collective runs on them. With n GPUs on N nodes, and T for its flow:
//   ring       latency + steps within nodes x hop + max(steps between nodes x (ring hop + path), T)
//   tree       latency + 2 ((n / N - 1) x hop + log2 N x (tree hop + path)) + T
//   in switch  its latency + 2 log2 N x (tree hop + path) + T
//   alltoall   latency + peers on other nodes x overhead + path + T
// A ring takes n - 1 steps, and twice that for an allreduce. It moves the buffer in slices, so the waits at
// its network hops hide behind the transfer of others. The fastest way is chosen, unless a limit decides.
#pragma once

#include "model/nccl/patterns.hpp"
#include "ops/operation.hpp"

namespace forerun::model {

class NcclCommunicator {
 public:
  struct Schedule {
    const Route* route;
    Bytes bytes;    // of its flow
    Seconds lead;   // before the flow
    Seconds least;  // from then on, however small it is
  };

  NcclCommunicator(std::vector<GpuAddress> gpus, Patterns& patterns, const Links& links,
                   const NcclSettings& settings, bool may_reduce_in_switch);

  Schedule choose(CollectiveKind kind, Bytes bytes);

 private:
  using Algorithm = NcclSettings::Algorithm;

  // A route without its latency, and what it takes when nothing else runs.
  struct Pattern {
    Route route;
    Seconds path;
    Bandwidth rate;
  };

  const Pattern& pattern(Route (Patterns::*make)(const NodeGroups&), std::optional<Pattern>& kept,
                         double sent_by_a_gpu);
  std::pair<Schedule, Seconds> way_of(Algorithm algorithm, const NcclSettings::Protocol& protocol,
                                      CollectiveKind kind, Bytes bytes);
  Schedule alltoall(Bytes bytes);
  bool allows(Algorithm algorithm, Bytes piece) const;
  bool allows(std::size_t protocol, Bytes piece) const;

  NodeGroups teams_;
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
