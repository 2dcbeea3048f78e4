// Measures the epochs of a training run, and the time for which GPUs wait for data, from the workload's
// marks.
#pragma once

#include "model/job_context.hpp"

namespace forerun::model {

class GpuStreams;

// The measurements of one thread.
struct EpochStats {
  std::vector<Epoch> epochs;
  Seconds total_data_stall;  // in the epochs that have ended

  std::size_t timed_epochs = 0;
  Seconds epoch_began;
  Seconds communication_before_epoch;
  Seconds data_stall;  // in the current epoch
  Seconds data_stall_before_window;
  Seconds gpu_idle_before_stall;
};

class TrainingModel final : public Model {
 public:
  static const ModelType type;
  explicit TrainingModel(JobContext& job);

  void on_mark(Thread& thread, const op::Mark& mark) override;
  void explain(const Result& result, Findings& findings) const override;

  // By thread index, for the threads that have had a mark.
  const std::map<int, EpochStats>& threads() const { return threads_; }
  bool has_epochs() const { return has_epochs_; }

 private:
  // The GPU has finished the work of the oldest epoch that has no time yet.
  void time_epoch(EpochStats& stats) const;

  JobContext& job_;
  GpuStreams& streams_;
  std::map<int, EpochStats> threads_;
  bool has_epochs_ = false;
};

}  // namespace forerun::model
