// The compute of one job that was measured or recorded as a time: how it moves to the job's nodes, and what
// the answer says about that.
#pragma once

#include "model/cpu/recorded_cpu.hpp"
#include "model/job_context.hpp"

namespace forerun::model {

class MeasuredCompute {
 public:
  explicit MeasuredCompute(JobContext& job);

  // Returns whether the times move from another processor, which the workload describes.
  bool changes_processor() const { return recorded_.cpu.has_value(); }

  // Without a change of processor, the time changes only with the number of threads.
  ScaledTime scale(Rank rank, op::Compute work);

  // Returns whether the time of some compute could depend on Machine::assumed_memory_bound.
  bool assumes_memory_bound() const { return assumes_memory_bound_; }

  // Returns the relative error of the scaled times, if the processor changes.
  std::optional<double> error() const;

  void explain(const Result& result, Findings& findings) const;

 private:
  void add_scalers();
  RankCores cores_of_anchor() const;
  void explain_threads(double share, Findings& findings) const;

  JobContext& job_;
  RecordedCpu recorded_;
  // By the node type, the ranks on the simulated and on the recorded node, and the rank's slot.
  std::map<std::array<int, 4>, TimeScaler> scalers_;
  std::vector<const TimeScaler*> scaler_of_rank_;
  std::optional<TimeScaler> to_anchor_;
  std::vector<TimeScaler> uncertain_moves_;  // from the anchor if there is one, and otherwise as `scalers_`
  bool assumes_memory_bound_ = false;
  bool has_assumed_ = false;  // Some compute had neither counter readings nor a stated share.
};

}  // namespace forerun::model
