// Takes the cost of cold caches out of the compute of ranks that shared their cores. A rank that gets its
// core back finds other ranks' data in the caches and the branch predictors, and so computes more slowly at
// first.
#pragma once

#include "ops/thread_operations.hpp"
#include "traces/native/format/record.hpp"

namespace forerun::traces::native {

class CoreSharing {
 public:
  explicit CoreSharing(double ranks_per_core = 1);

  // Takes each timed record of one thread in turn, with the compute before it. Returns the time taken out.
  Seconds correct(const Timing& timing, op::Compute& work);

 private:
  double share_;
  Seconds cold_;  // how much more compute is slowed down
};

}  // namespace forerun::traces::native
