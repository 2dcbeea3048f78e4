// Compute on a rank's cores, by the roofline model (Williams, Waterman and Patterson, 2009):
//   time + max(flops / (core speed x threads), the time for its bytes on the node's shared memory bus)
// A time that was measured on another processor, with the memory-bound share s, is multiplied by
//   (1 - s) x recorded core speed / core speed + s x recorded memory bandwidth per rank / bandwidth per rank
// Threads scale perfectly, and caches are not modelled. Ranks that outnumber a node's cores share them
// evenly.
#pragma once

#include "core/latch_pool.hpp"
#include "model/cpu/recorded_cpu.hpp"
#include "model/job_context.hpp"

namespace forerun::model {

class CpuModel final : public Model {
 public:
  static const ModelType type;
  explicit CpuModel(JobContext& job);

  bool run(Thread& thread, const op::Compute& work);

  void add_bottlenecks(Bottlenecks& bottlenecks) const override;
  void add_activity(Activity& activity) const override;
  void explain(const Result& result, Findings& findings) const override;
  bool assumes_memory_bound() const override { return recorded_ && recorded_->has_unknown_share(); }

  bool scales_times() const { return recorded_.has_value(); }

 private:
  // Converts a recorded time to this platform's processor, and adds it to the busy times for the bottlenecks.
  Seconds scale_recorded_time(const Thread& thread, const op::Compute& work, const RecordedCpu& recorded);

  JobContext& job_;
  const Nodes& nodes_;
  std::optional<RecordedCpu> recorded_;
  Links::Family& shared_cores_;
  std::vector<ThreadBusyTime> arithmetic_;  // by node type
  std::vector<ThreadBusyTime> memory_;      // by node type
  ThreadBusyTime given_time_;
  bool has_work_ = false;  // Some compute gave flops or bytes.
  LatchPool latches_;
  Route route_;
};

}  // namespace forerun::model
