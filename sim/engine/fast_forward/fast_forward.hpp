// Lets a sample of a job's run represent repetitions that are then not simulated. A sample is either the
// steady state of a loop (steady_state.hpp), or a window that the workload marks (window_check.hpp). Both
// check the sample against the backlogs and the state that the models report, and both extrapolate it here.
#pragma once

#include <map>
#include <memory>

#include "engine/fast_forward/window_check.hpp"

namespace forerun::engine {

class JobCopy;
class RankThread;
class SteadyState;

// Returns (later - earlier) x factor.
model::Account scaled_difference(const model::Account& later, const model::Account& earlier, double factor);

class FastForward {
 public:
  // What one thread's windows have done so far.
  struct Windows {
    WindowCheck check;
    Breakdown at_start;
    std::optional<Breakdown> at_reach;
    Breakdown skipped_on;
    Seconds skipped;
  };

  explicit FastForward(JobCopy& job);
  ~FastForward();

  // Starts looking for steady loops. The job must have the machine to itself, and must not have run yet.
  void watch_loops();
  void on_period_starts(RankThread& thread);
  void on_thread_end();

  // At the end of a window, adds the steps that it represents to the thread's account and returns their time.
  Seconds on_mark(RankThread& thread, const op::Mark& mark);
  // By thread index, for the threads that have had a window.
  const std::map<int, Windows>& windows() const { return windows_; }

  // A hash of the state that the models keep for a rank.
  std::uint64_t state_of(Rank rank) const;

  // Both include the skipped periods of loops.
  Statistics statistics() const;
  void extrapolate(Statistics& statistics) const;
  void extrapolate(Bottlenecks& bottlenecks) const;

  // What a steady state adds for the periods that it skips.
  std::map<const Statistic*, double> skipped_counts;
  std::map<std::string, std::pair<Seconds, Seconds>> skipped_busy;  // as in a Bottleneck, by parameter

 private:
  WindowCheck::State state_of(const RankThread& thread) const;

  JobCopy& job_;
  std::unique_ptr<SteadyState> steady_state_;
  std::map<int, Windows> windows_;
};

// Adds what a thread does in the repetitions that are not simulated.
void add_to_account(model::Thread& thread, const model::Account& extra);

// The time that windows represent without simulating it, on the thread that has the most.
Seconds time_outside_windows(const std::vector<const JobCopy*>& copies);
// Extends the result's bottlenecks, which were measured in the simulated time, to the whole time.
void extrapolate_windows(Result& result, const std::vector<const JobCopy*>& copies);

}  // namespace forerun::engine
