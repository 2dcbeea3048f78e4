// Compute on a rank's cores, by the roofline (Williams, Waterman and Patterson, 2009):
//   time + max(flops / (core speed x threads), bytes over the node's shared memory bus)
// Threads scale perfectly and caches are not modelled. Ranks that outnumber a node's cores share them evenly.
#pragma once

#include <optional>
#include <vector>

#include "core/joins.hpp"
#include "fabric/fabric.hpp"
#include "fabric/network.hpp"
#include "result/tally.hpp"

namespace forerun {

class Cpus {
 public:
  // With `recorded_speed`, a time is scaled from that core to this one.
  Cpus(Fabric& fabric, Network& network, const Placement& placement, std::optional<FlopRate> recorded_speed);

  void compute(Rank rank, const op::Compute& work, Callback done);
  std::vector<Limit> limits() const;

 private:
  Fabric& fabric_;
  Network& network_;
  const Placement& placement_;
  std::optional<FlopRate> recorded_speed_;
  Links::Family& shared_cores_;
  std::vector<Tally> arithmetic_;  // for each type of node
  Tally given_time_;
  Joins joins_;
  Route route_;
};

}  // namespace forerun
