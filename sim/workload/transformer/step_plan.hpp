// The operations of one training step on each pipeline stage: the passes in the order of the schedule, the
// messages between stages, the communication between replicas, and the optimiser.
#pragma once

#include "workload/transformer/passes.hpp"

namespace forerun::workload::transformer {

struct PlannedBlock {
  const Block* block;
  // The same for the forward and the backward pass of one layer over one micro-batch, which route alike.
  int routing_key = 0;
};

class StepPlan {
 public:
  explicit StepPlan(const Setup& setup);

  const std::vector<PlannedBlock>& of_stage(int stage) const { return stages_[stage]; }

 private:
  class StagePlanner;

  Passes passes_;
  std::map<std::tuple<int, double, double>, Block>
      between_passes_;  // the blocks between passes, by their arguments
  std::vector<std::vector<PlannedBlock>> stages_;
};

}  // namespace forerun::workload::transformer
