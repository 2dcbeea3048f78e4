// Runs the operations of one thread of a rank. It is a state machine that passes each operation to its model,
// until one of them takes time.
#pragma once

#include "model/job_context.hpp"

namespace forerun::engine {

class JobCopy;

class RankThread final : public model::Thread {
 public:
  RankThread(JobCopy& job, Rank rank, int number, int index, std::unique_ptr<OperationStream> stream);

  void resume() override;
  bool prefetch(int stage) const override;
  // Ends the thread now, wherever it is.
  void stop();

  double progress() const;
  std::int64_t operations() const { return operations_; }

  // Returns false if the thread's stream cannot report the periods of its loops.
  bool listen_for_periods();
  PeriodicStream& periodic_stream() const { return *periodic_; }

 private:
  void charge_elapsed_time();
  void record(Timeline& timeline);
  void finish();

  // Each returns true if the operation took no time.
  bool run(const op::Iteration& iteration);
  bool run(const op::Mark& mark);
  bool run(const op::Selection& selection);
  template <class Op>
  bool run(const Op& operation);

  JobCopy& job_;
  std::unique_ptr<OperationStream> stream_;
  PeriodicStream* periodic_ = nullptr;
  std::string_view operation_name_;  // kept only for a timeline
  std::int64_t operations_ = 0;
};

}  // namespace forerun::engine
