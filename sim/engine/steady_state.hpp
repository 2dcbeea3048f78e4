// Skips what repeats. While all threads are in loop_periods, their passage is timed in windows of whole
// periods. Once three windows in a row went at one pace, counted the same, left the allocators as they were,
// built up or ran down no backlog, and saw the end of all that was under way at their start, the periods that
// are left are taken to do the same. A loop that advances through files must also have met the targets as it
// will later. Paces agree within 0.1%, which so bounds the error unless a trend lay hidden.
#pragma once

#include <deque>
#include <map>

#include "engine/rank_thread.hpp"

namespace forerun::engine {

class SteadyState {
 public:
  // The job has the machine to itself, and its threads have yet to take a step.
  SteadyState(JobContext& allocation, std::deque<RankThread>& threads);

  // Each adds what the skipped periods stand for.
  void add_to(std::vector<Bottleneck>& bottlenecks) const;
  void add_to(Result& result) const;

  void thread_ended() { --running_; }

 private:
  static constexpr std::size_t windows = 3;

  using Counts = std::array<double, 10>;
  using BusyTimes = std::map<std::string, std::pair<Seconds, Seconds>>;  // as in a Limit, by parameter

  // The machine, as the last thread passed the start of a window.
  struct Snapshot {
    std::int64_t periods_done;
    Seconds time;
    bool is_clear;  // all that was under way at the one before is over
    Counts counts;
    std::array<double, 8> backlogs;
  };

  // One thread's latest window.
  struct Passage {
    std::int64_t periods_done = -1;
    Seconds time;
    RankThread::Account account;
    std::uint64_t memory = 0;
    std::size_t same_memory = 0;  // windows in a row
    Seconds pace;                 // for one period, and so is this:
    RankThread::Account gain;
  };

  struct Watch {
    std::int64_t serial = -1;
    bool is_over = false;
    std::vector<Passage> passages;                // by thread
    std::map<std::int64_t, std::int64_t> passed;  // how many threads have, by period
    std::deque<Snapshot> snapshots;
    Seconds began;  // on the clock, at the first snapshot
    Seconds horizon;
    BusyTimes busy;  // at the latest snapshot
  };

  void take(const LoopPeriod& loop_period, RankThread& thread);
  bool starts_window(const LoopPeriod& loop_period) const;
  void note_passage(Passage& passage, std::int64_t periods_done, const RankThread& thread) const;
  void close_window(Watch& watch, const LoopPeriod& loop_period);
  bool is_steady(const Watch& watch, Seconds pace) const;
  bool has_met_all_targets(const Watch& watch, const LoopPeriod& loop_period) const;
  void skip(Watch& watch, const LoopPeriod& loop_period, Seconds pace, const BusyTimes& busy);
  Counts counts() const;
  BusyTimes busy_times() const;

  JobContext& allocation_;
  FlowEngine& engine_;
  std::deque<RankThread>& threads_;
  std::int64_t running_;
  std::map<int, Watch> watches_;  // by level
  double iterations_ = 0;         // these are of the skipped periods
  Counts counts_{};
  BusyTimes busy_;
};

}  // namespace forerun::engine
