// Estimates the error that a thread's windows cause when they represent the steps that are left out. There is
// an error if a window's rounds take different times, or if it leaves a backlog that a longer run would have
// to wait for.
#pragma once

#include <cmath>
#include <vector>

#include "model/model.hpp"

namespace forerun::engine {

class WindowCheck {
 public:
  struct State {
    Seconds time;
    model::Backlogs backlogs;
    std::uint64_t hash = 0;  // of the models' state for the rank
  };

  void start(State state);
  void end_round(Seconds now);
  // Records a possible end of the window. The latest call before `finish` decides where the window ends.
  void reach(const State& state);
  // The window is extrapolated to `repeats` more repetitions.
  void finish(double repeats);

  // The largest fraction of a window's work that was still queued at its end.
  double backlog_growth() const { return backlog_growth_; }
  // Whether a window left a model in another state, such as a GPU allocator that a longer run could exhaust.
  bool changes_state() const { return changes_state_; }
  // The standard error of the extrapolated time. The first assumes that the epochs' errors are independent,
  // and the second that all epochs have the same error.
  Seconds error_if_independent() const { return Seconds(std::sqrt(squared_errors_)); }
  Seconds error_if_correlated() const { return errors_; }

 private:
  State at_start_;
  double latest_growth_ = 0;
  double latest_drain_ = 0;  // the time to drain the backlogs, as a fraction of the window's time with it
  Seconds round_began_;
  std::vector<double> rounds_;  // in seconds
  double backlog_growth_ = 0;
  bool changes_state_ = false;
  Seconds errors_;
  double squared_errors_ = 0;
};

}  // namespace forerun::engine
