// NCCL's calls, which run in GPU streams. A collective starts when the last member's stream has reached it,
// and is one flow over all its links. A message starts when both sides have reached it. A call holds one SM
// for each of its channels from when its own stream reaches it, because NCCL's kernel spins while it waits.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "core/latch_pool.hpp"
#include "model/collective_matcher.hpp"
#include "model/job_context.hpp"
#include "model/nccl/nccl_communicator.hpp"

namespace forerun::model {

class GpuModel;

class NcclModel final : public Model {
 public:
  static const ModelType type;
  explicit NcclModel(JobContext& job);

  bool run(Thread& thread, const op::GpuCollective& call);
  bool run(Thread& thread, const op::GpuMessage& call);

  void describe_deadlock(Deadlock& deadlock) const override;
  void add_bottlenecks(Bottlenecks& bottlenecks) const override {
    bottlenecks.push_back(latency_.bottleneck());
  }
  void add_activity(Activity& activity) const override;
  void explain(const Result& result, Findings& findings) const override;

  // The settings for the GPU of the job's first node.
  const NcclSettings& settings() const { return settings_; }

  NcclCommunicator& gpus_of(const Communicator& members) { return communicator_of(members, {}).gpus; }
  NcclCommunicator::Schedule schedule_of(Rank sender, const op::GpuMessage& send);

  // Whether a collective ran without some of its members, because the trace does not contain them.
  bool has_absent_members() const { return has_absent_members_; }

  // The time that the rank's latest finished call took once all its ranks had reached it.
  Seconds latest_transfer(Rank rank) const {
    return latest_transfers_.empty() ? Seconds() : latest_transfers_[rank];
  }

 private:
  struct Caller {
    Rank rank;
    Bytes bytes;
    Callback done;
    CollectiveKind kind{};
    Location where;
    int sms = 0;
    std::vector<Bytes> blocks;
  };
  struct Collective {
    std::vector<Caller> callers;
    Seconds began;
  };
  struct CommunicatorState {
    NcclCommunicator gpus;
    CollectiveMatcher<Collective> matcher;
  };
  struct UnmatchedMessage {
    Rank rank;
    op::GpuMessage call;
    Location where;
    Callback done;
    int sms;
  };

  void start(Rank rank, const op::GpuCollective& call, const Location& where, Callback done);
  void start(Rank rank, const op::GpuMessage& call, const Location& where, Callback done);
  CommunicatorState& communicator_of(const Communicator& members, const Location& where);
  NcclCommunicator::Schedule schedule_of(const op::GpuCollective& call, const Collective& collective,
                                         NcclCommunicator& gpus, const Location& where);
  Route& folded(Route& pattern, const Communicator& members);
  void transfer(const UnmatchedMessage& send, Rank receiver, Collective& both_sides);
  void end(Collective& collective);

  JobContext& job_;
  GpuModel& gpu_;
  GpuLinks& links_;
  const NcclSettings& settings_;
  Patterns patterns_;
  std::map<int, CommunicatorState> communicators_;
  std::map<Channel, std::deque<UnmatchedMessage>> unmatched_;
  std::unordered_map<const Route*, Route> folded_patterns_;
  std::unordered_map<Rank, Seconds> free_at_;  // when each rank has paid the overhead of its sends
  // Copies of the blocks of the alltoallv calls that wait in streams, by their addresses.
  std::unordered_map<const Bytes*, std::vector<Bytes>> queued_blocks_;
  std::vector<Seconds> latest_transfers_;  // by rank
  Pool<Collective> running_;
  LatchPool latches_;

  BusyTime latency_;
  Span<Bytes> message_sizes_;
  std::array<Span<Bytes>, collective_kinds> collective_sizes_;
  std::map<std::tuple<CollectiveKind, NcclAlgorithm, NcclProtocol>, Span<Bytes>> choices_;
  std::optional<Location> first_size_mismatch_;
  bool has_absent_members_ = false;
};

}  // namespace forerun::model
