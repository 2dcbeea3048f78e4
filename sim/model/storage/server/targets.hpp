// Moves a call's bytes between a node and storage targets, on the links that MPI uses too. A call takes
//   round trip + target latency + max(time for its bytes, time for its requests), on shared links and targets
// A request that is not sequential, or that shares its target with other calls, occupies the target for a
// seek. A call has a limited number of requests in flight to each target. The servers' own caches are not
// modelled.
#pragma once

#include <memory>
#include <unordered_map>

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "fabric/network.hpp"
#include "fabric/token_bucket.hpp"
#include "model/storage/server/layouts.hpp"
#include "result/bottleneck.hpp"

namespace forerun::model {

class Targets {
 public:
  Targets(const TargetSettings& tier, const StorageSettings& storage, FlowEngine& engine, Network& network);

  // `waits` is false for a transfer in the background, for whose latency no rank waits.
  Task move(Client client, Call call, Spread spread, bool waits);

  // Counts the growth of a file against the tier's capacity. Throws Conflict if the tier is full.
  void fill(NodeIndex node, Bytes more, const Location& where, std::string_view what);

  Bottleneck bottleneck() const { return latency_.bottleneck(); }

 private:
  struct Connection {
    std::shared_ptr<Latch> latest;
    TokenBucket shaper;
  };

  bool is_local() const { return tier_.count == 0; }
  double speed_of(int target) const;
  Links::Family& family(const std::string& name, std::string_view key, const std::string& subject);
  void find_route(const Client& client, const Call& call, const Spread& spread);
  Bytes spend_tokens(Connection& connection, Bytes bytes) const;
  void add_requests(const Call& call, const Spread& spread, Latch& parts, FlowOwner owner);

  const TargetSettings& tier_;
  const StorageSettings& storage_;
  FlowEngine& engine_;
  Network& network_;
  Links::Family& reads_;
  Links::Family& writes_;
  Links::Family& reads_and_writes_;
  Links::Family& requests_;
  Links::Family& clients_;
  Links::Family& in_flight_;
  BusyTime latency_;
  std::vector<int> busy_;  // the number of calls under way at each target
  std::unordered_map<std::uint64_t, Connection> connections_;
  std::unordered_map<NodeIndex, Bytes> filled_;
  bool has_read_ = false;
  bool has_written_ = false;
  Route route_;
};

}  // namespace forerun::model
