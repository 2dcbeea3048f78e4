// Finds the steady state of a loop that all threads are in, and skips its remaining periods.
//
// The loop is timed in intervals of whole periods. It is steady once three consecutive intervals
//   - took the same time for each period, within 0.1%,
//   - advanced every counter of the models by the same amount for each period,
//   - left the models' state for each rank unchanged,
//   - neither built up nor ran down a backlog, and
//   - saw the end of all work that was under way at their start,
// and every model accepts them as representative. The error is then at most 0.1%, unless a trend is hidden.
#pragma once

#include <deque>
#include <map>

#include "engine/job_copy.hpp"

namespace forerun::engine {

class SteadyState {
 public:
  static constexpr double tolerance = 0.001;

  explicit SteadyState(JobCopy& job);

  // Returns true if it skipped the rest of the loop.
  bool on_period_start(const LoopPeriod& period, const RankThread& thread);
  void on_thread_end() { --running_threads_; }

 private:
  static constexpr std::size_t intervals = 3;
  using BusyTimes = decltype(FastForward::skipped_busy);

  // The state of the machine when the last thread passed the start of an interval.
  struct Snapshot {
    std::int64_t periods_done;
    Seconds time;
    bool is_clear;  // All work that was under way at the previous snapshot has ended.
    Statistics statistics;
    model::Backlogs backlogs;
  };

  // One thread's latest interval.
  struct ThreadSample {
    std::int64_t periods_done = -1;
    Seconds time;
    model::Account account;
    std::uint64_t state = 0;
    std::size_t intervals_with_same_state = 0;
    Seconds period_time;
    model::Account period_account;
  };

  struct Loop {
    std::int64_t serial = -1;
    bool is_over = false;
    std::vector<ThreadSample> threads;            // by index
    std::map<std::int64_t, std::int64_t> passed;  // the number of threads that have begun each period
    std::deque<Snapshot> snapshots;
    Seconds began;  // the clock at the first snapshot
    Seconds horizon;
    BusyTimes busy;  // at the latest snapshot
  };

  bool starts_interval(const LoopPeriod& period) const;
  void sample_thread(ThreadSample& sample, std::int64_t periods_done, const RankThread& thread) const;
  bool close_interval(Loop& loop, const LoopPeriod& period);
  bool is_steady(const Loop& loop, Seconds period_time) const;
  bool is_representative(const Loop& loop, const LoopPeriod& period) const;
  bool skip(Loop& loop, const LoopPeriod& period, Seconds period_time, const BusyTimes& busy);
  BusyTimes busy_times() const;

  JobCopy& job_;
  double slack_;  // A learned model need not be far steadier than it is accurate.
  std::vector<const model::Model*> models_;
  std::int64_t running_threads_;
  std::map<int, Loop> loops_;  // by nesting level
};

}  // namespace forerun::engine
