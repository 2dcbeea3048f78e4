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

namespace forerun {

class Nccl {
 public:
  Nccl(Fabric& fabric, Network& network, GpuLinks& links, const NcclSettings& settings);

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
  Limit limit() const { return latency_.limit(); }

 private:
  struct Arrival {
    Rank rank;
    op::GpuCollective call;
    Location where;
    Callback done;
  };

  using Meeting = std::vector<Arrival>;

  struct Company {
    Clique clique;
    std::vector<std::int64_t> calls;  // of each member
    std::map<std::int64_t, Meeting> open;
  };

  struct Half {
    op::GpuMessage call;
    Location where;
    Callback done;
  };

  Company& company_of(const Communicator& members, const Location& where);
  void run(Meeting& meeting, const Clique::Way& way);
  void end(Meeting& meeting);

  Fabric& fabric_;
  GpuLinks& links_;
  const NcclSettings& settings_;
  Patterns patterns_;
  std::map<int, Company> companies_;
  std::map<std::tuple<int, Rank, Rank>, std::deque<Half>> halves_;  // by communicator, sender and receiver
  std::unordered_map<Rank, Seconds> free_at_;                       // from the overhead of its sends
  Pool<Meeting> running_;
  Joins joins_;
  Tally latency_;
  std::optional<Location> first_size_mismatch_;
  bool was_used_ = false;
  bool has_absentees_ = false;
};

}  // namespace forerun
