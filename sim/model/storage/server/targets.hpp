// Moves a call's bytes between a node and storage targets, on the links that MPI uses too. A call takes
//   round trip + target latency + jitter + max(time for its bytes, time for its requests), on shared links
//   and targets
// A request that is not sequential, or that shares its target with other calls, occupies the target for a
// seek. A node has a limited number of requests in flight to each target.
#pragma once

#include <unordered_map>

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "fabric/network.hpp"
#include "fabric/token_bucket.hpp"
#include "model/storage/quotas.hpp"
#include "model/storage/server/layouts.hpp"
#include "result/bottleneck.hpp"

namespace forerun::model {

class Targets {
 public:
  Targets(const TargetSettings& tier, const StorageSettings& storage, FlowEngine& engine, Network& network);

  // The spreads of a call wait for their latencies side by side, so only that of the first is counted.
  Task move(Client client, Call call, Spread spread, bool is_first);

  // Adds the targets and their servers' links to a flow between two tiers, of which they get `share`.
  void add_to_route(const Call& call, const Spread& spread, double share, Route& route);

  void add_bottlenecks(Bottlenecks& bottlenecks) const;

 private:
  bool is_local() const { return tier_.count == 0; }
  double speed_of(int target) const;
  Links::Family& family(const std::string& name, std::string_view key, const std::string& subject);
  double requests_per_target(const Call& call, const Spread& spread) const;
  double cost_of(const Call& call, const Spread& spread) const;
  void add_target(int target, bool writes, double share, Route& route);
  void find_route(const Client& client, const Call& call, const Spread& spread);
  Bandwidth rate_of_route() const;
  void count_call(const Call& call, const Spread& spread, int change);
  Task send_data(Client client, Call call, Spread spread, Bytes bytes);
  void send_requests(const Call& call, const Spread& spread, Seconds latency, Latch& parts, FlowOwner owner);

  const TargetSettings& tier_;
  const StorageSettings& storage_;
  FlowEngine& engine_;
  Network& network_;
  Links::Family& reads_;
  Links::Family& writes_;
  Links::Family& reads_and_writes_;
  Links::Family& requests_;
  Links::Family& clients_;
  Links::Family& windows_;
  Quotas slots_;  // the calls in flight from each node to each target
  ThreadBusyTime latency_;
  BusyTime slot_time_;           // for each node, the latency of the calls that had to wait for a slot
  std::vector<int> busy_;        // the number of calls under way at each target
  std::vector<double> streams_;  // the share of those calls' streams that falls to each target
  std::unordered_map<std::uint64_t, TokenBucket> shapers_;
  bool has_read_ = false;
  bool has_written_ = false;
  Route route_;
};

// The resource of client.bandwidth.
Resource client_resource(const StorageSettings& storage);

// How much longer a wait for the slowest of several targets takes than a wait for one. The delays of a target
// have a heavy tail: a Pareto distribution of index 2, whose expected maximum grows with the square root.
inline Seconds delay_of_slowest(const TargetSettings& tier, double targets) {
  return tier.jitter * (std::sqrt(targets) - 1);
}

}  // namespace forerun::model
