// Compute on a rank's cores, by the roofline (Williams, Waterman and Patterson, 2009):
//   time + max(flops / (core speed x threads), bytes over the node's shared memory bus)
// A time that was taken on another processor, with the memory-bound share s, is multiplied by
//   (1 - s) x its core speed / this one's + s x its memory bandwidth for each rank / this one's
// Threads scale perfectly and caches are not modelled. Ranks that outnumber a node's cores share them evenly.
#pragma once

#include <optional>
#include <vector>

#include "core/latch_pool.hpp"
#include "fabric/flow_engine.hpp"
#include "fabric/network.hpp"
#include "model/cpu/recorded_cpu.hpp"
#include "result/busy_time.hpp"

namespace forerun::model {

class Cpus {
 public:
  Cpus(FlowEngine& engine, Network& network, const Placement& placement, std::optional<RecordedCpu> recorded);

  void assume_memory_bound(double share) { assumed_share_ = share; }

  void compute(Rank rank, const op::Compute& work, Callback done);
  std::vector<Bottleneck> bottlenecks() const;

 private:
  Seconds scaled(Rank rank, const op::Compute& work, const RecordedCpu& recorded);

  FlowEngine& engine_;
  Network& network_;
  const Placement& placement_;
  std::optional<RecordedCpu> recorded_;
  double assumed_share_ = 0.5;
  Links::Family& shared_cores_;
  std::vector<BusyTime> arithmetic_;  // for each type of node
  std::vector<BusyTime> memory_;
  BusyTime given_time_;
  LatchPool joins_;
  Route route_;
};

}  // namespace forerun::model
