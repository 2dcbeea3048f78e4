// What the models of grouped phases know about a phase and its members.
#pragma once

#include <algorithm>
#include <vector>

#include "model/mpi/algorithms/plan.hpp"
#include "model/mpi/transport.hpp"

namespace forerun::model {

// Members are identified by their numbers in the phase's view.
struct PhaseState {
  // A simulated member of a folded phase, and the number of members that it represents.
  struct Representative {
    int number;
    int members;
  };

  collective::Phase phase;
  const Communicator* communicator = nullptr;
  bool is_on_gpu = false;
  // A folded phase has the first of these, and any other phase the second.
  std::vector<Representative> representatives;
  std::vector<Seconds> entered_at;  // by number; infinite for a member that has not entered

  int size() const { return phase.member.size; }
  Rank rank_at(int number) const { return communicator->rank_at(phase.member.member_at(number)); }
  // The rank whose busy times stand for those of all members.
  Rank first_rank() const { return rank_at(representatives.empty() ? 0 : representatives.front().number); }
  void find_path(Transport& transport, Rank from, Rank to, Path& path) const {
    transport.find_path(from, to, path, is_on_gpu, transport.memory_load(phase.member.call->buffers()));
  }
};

// Returns the time for which a rank packs or reduces the data of a step, and counts it for the bottlenecks.
inline Seconds count_work(Transport& transport, Rank rank, const collective::Step& step, Bytes size) {
  if (step.kind == collective::Step::Kind::combine) {
    const Seconds time = transport.reduction_time(rank, size);
    transport.count_reduction(rank, time);
    return time;
  }
  if (step.packed == 0) return {};
  const auto& protocol = transport.protocol();
  const Seconds time = protocol.block_overhead * step.packed + protocol.rotation_overhead * step.rotated +
                       std::max(Bytes(), size - protocol.pack_cache) / protocol.pack_rate;
  transport.count_packing(rank, time);
  return time;
}

}  // namespace forerun::model
