// One copy of a job: its models, and the threads that run on them.
#pragma once

#include <deque>

#include "engine/fast_forward/fast_forward.hpp"
#include "engine/rank_thread.hpp"

namespace forerun::engine {

class JobCopy : public model::JobContext {
 public:
  using JobContext::JobContext;

  // The machine's shared models, followed by the job's own.
  std::vector<const model::Model*> all_models() const;
  int simulated_ranks() const {
    return static_cast<int>(std::ranges::count_if(threads, &RankThread::is_main));
  }
  // Throws ProgramFailure if a thread is blocked, or if a collective lacks some of its members.
  void require_no_deadlock() const;

  std::deque<RankThread> threads;
  FastForward fast_forward{*this};
  Callback on_thread_end;
};

// The statistics and the bottlenecks that the models have reported so far, without any extrapolation.
Statistics statistics_of(const std::vector<const model::Model*>& models);
Bottlenecks bottlenecks_of(const Links& links, const std::vector<const model::Model*>& models);

}  // namespace forerun::engine
