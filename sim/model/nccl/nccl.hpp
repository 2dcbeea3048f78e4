// NCCL's calls, once their streams let them go. A collective starts when the last of its members has reached
// it, and is one flow over all its links; a message starts when both sides have. They take no part of a GPU
// from its kernels.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "core/latch_pool.hpp"
#include "model/nccl/nccl_communicator.hpp"
#include "result/busy_time.hpp"

namespace forerun::model {

class Nccl {
 public:
  Nccl(FlowEngine& engine, Network& network, GpuLinks& links, const NcclSettings& settings);

  void start(Rank rank, const op::GpuCollective& call, const Location& where, Callback done);
  void start(Rank rank, const op::GpuMessage& call, const Location& where, Callback done);

  // A call that cannot go on.
  struct Stuck {
    std::string call;
    std::vector<Rank> ranks;
    std::vector<Rank> missing;
  };

  std::vector<Stuck> stuck() const;
  std::optional<Location> first_size_mismatch() const { return first_size_mismatch_; }
  bool was_used() const { return was_used_; }
  // Whether a collective ran without some of its members, as a trace lacks them.
  bool has_absentees() const { return has_absentees_; }
  Bottleneck bottleneck() const { return latency_.bottleneck(); }

 private:
  struct Arrival {
    Rank rank;
    op::GpuCollective call;
    Location where;
    Callback done;
  };

  using Meeting = std::vector<Arrival>;

  struct CommunicatorState {
    NcclCommunicator clique;
    std::vector<std::int64_t> calls;  // of each member
    std::map<std::int64_t, Meeting> open;
  };

  struct Half {
    op::GpuMessage call;
    Location where;
    Callback done;
  };

  CommunicatorState& company_of(const Communicator& members, const Location& where);
  void run(Meeting& meeting, const NcclCommunicator::Schedule& way);
  void end(Meeting& meeting);

  FlowEngine& engine_;
  GpuLinks& links_;
  const NcclSettings& settings_;
  Patterns patterns_;
  std::map<int, CommunicatorState> companies_;
  std::map<std::tuple<int, Rank, Rank>, std::deque<Half>> halves_;  // by communicator, sender and receiver
  std::unordered_map<Rank, Seconds> free_at_;                       // from the overhead of its sends
  Pool<Meeting> running_;
  LatchPool joins_;
  BusyTime latency_;
  std::optional<Location> first_size_mismatch_;
  bool was_used_ = false;
  bool has_absentees_ = false;
};

}  // namespace forerun::model
