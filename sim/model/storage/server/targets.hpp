// Moves a call's bytes between a node and targets, on the links that MPI uses too:
//   round trip + target latency + the longer of its bytes and its requests, on the links and targets it
//   shares
// A request that is out of sequence, or shares its target with others, holds the target for a seek. A call
// has only so many requests in flight to one target. The servers' own caches are not modelled. A sharded file
// system has one connection from a node to each target, which serves requests in turn.
#pragma once

#include <memory>
#include <unordered_map>

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "fabric/network.hpp"
#include "model/storage/server/layouts.hpp"
#include "result/busy_time.hpp"

namespace forerun::model {

class Targets {
 public:
  Targets(const TargetSettings& own, const StorageSettings& storage, FlowEngine& engine, Network& network);

  // `waits` is false for a transfer in the background, whose latency no rank sits out.
  Task move(Client client, Call call, Spread spread, bool waits);

  // Counts the growth of a file against the room that there is.
  void fill(NodeIndex node, Bytes more, const Location& where, std::string_view what);

  Bottleneck bottleneck() const { return latency_.bottleneck(); }

  // Drops the limit on reads and writes together, where it says nothing new.
  void refine(std::vector<Bottleneck>& bottlenecks) const;

 private:
  struct Connection {
    std::shared_ptr<Latch> latest;
    Seconds idle_since;
    Bytes tokens;
  };

  bool is_local() const { return own_.count == 0; }
  double speed_of(int target) const;
  Links::Family& family(const std::string& name, std::string_view figure, const std::string& subject);
  void find_route(const Client& client, const Call& call, const Spread& spread);
  Bytes spend_tokens(Connection& connection, Bytes bytes) const;
  void add_requests(const Call& call, const Spread& spread, Latch& parts);

  const TargetSettings& own_;
  const StorageSettings& storage_;
  FlowEngine& engine_;
  Network& network_;
  Links::Family& reads_;
  Links::Family& writes_;
  Links::Family& both_;
  Links::Family& requests_;
  Links::Family& clients_;
  Links::Family& in_flight_;
  BusyTime latency_;
  std::vector<int> busy_;  // calls under way at each target
  std::unordered_map<std::uint64_t, Connection> connections_;
  std::unordered_map<NodeIndex, Bytes> filled_;
  bool has_read_ = false;
  bool has_written_ = false;
  Route route_;
};

}  // namespace forerun::model
