// Operations of a fixed duration: sleeps, recorded calls that forerun does not model, and failed polls.
#pragma once

#include "model/job_context.hpp"

namespace forerun::model {

class DelayModel final : public Model {
 public:
  static const ModelType type;
  explicit DelayModel(JobContext& job);

  bool run(Thread& thread, const op::Delay& delay);

  void add_bottlenecks(Bottlenecks& bottlenecks) const override;

 private:
  Seconds poll_time_;
  ThreadBusyTime sleeps_{{"workload.delay", subsystem::delays,
                          "rank {} sleeps, or spends time that its trace does not explain"}};
  ThreadBusyTime unmodelled_{
      {"workload.trace", subsystem::delays, "rank {} is in recorded calls that are not modelled"}};
  ThreadBusyTime polls_{
      {"platform.mpi.poll_time", subsystem::mpi, "rank {} polls between its pieces of work"}};
};

}  // namespace forerun::model
