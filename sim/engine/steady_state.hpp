// Skips what repeats. While all lanes are in refrains, their passage is timed in windows of whole periods.
// Once three windows in a row went at one pace, counted the same, left the allocators as they were, built up
// or ran down no backlog, and saw the end of all that was under way at their start, the periods that are left
// are taken to do the same. A loop that advances through files must also have met the targets as it will
// later. Paces agree within 0.1%, which so bounds the error unless a trend lay hidden.
#pragma once

#include <deque>
#include <map>

#include "engine/rank_thread.hpp"

namespace forerun {

class SteadyState {
 public:
  // The job has the machine to itself, and its lanes have yet to take a step.
  SteadyState(Allocation& allocation, std::deque<Lane>& lanes);

  // Each adds what the skipped periods stand for.
  void add_to(std::vector<Limit>& limits) const;
  void add_to(Result& result) const;

  void lane_ended() { --running_; }

 private:
  static constexpr std::size_t windows = 3;

  using Counts = std::array<double, 10>;
  using BusyTimes = std::map<std::string, std::pair<Seconds, Seconds>>;  // as in a Limit, by parameter

  // The machine, as the last lane passed the start of a window.
  struct Snapshot {
    std::int64_t played;
    Seconds time;
    bool is_clear;  // all that was under way at the one before is over
    Counts counts;
    std::array<double, 8> backlogs;
  };

  // One lane's latest window.
  struct Passage {
    std::int64_t played = -1;
    Seconds time;
    Lane::Account account;
    std::uint64_t memory = 0;
    std::size_t same_memory = 0;  // windows in a row
    Seconds pace;                 // for one period, and so is this:
    Lane::Account gain;
  };

  struct Watch {
    std::int64_t serial = -1;
    bool is_over = false;
    std::vector<Passage> passages;                // by lane
    std::map<std::int64_t, std::int64_t> passed;  // how many lanes have, by period
    std::deque<Snapshot> snapshots;
    Seconds began;  // on the clock, at the first snapshot
    Seconds horizon;
    BusyTimes busy;  // at the latest snapshot
  };

  void take(const Refrain& refrain, Lane& lane);
  bool starts_window(const Refrain& refrain) const;
  void note_passage(Passage& passage, std::int64_t played, const Lane& lane) const;
  void close_window(Watch& watch, const Refrain& refrain);
  bool is_steady(const Watch& watch, Seconds pace) const;
  bool has_met_all_targets(const Watch& watch, const Refrain& refrain) const;
  void skip(Watch& watch, const Refrain& refrain, Seconds pace, const BusyTimes& busy);
  Counts counts() const;
  BusyTimes busy_times() const;

  Allocation& allocation_;
  Fabric& fabric_;
  std::deque<Lane>& lanes_;
  std::int64_t running_;
  std::map<int, Watch> watches_;  // by level
  double iterations_ = 0;         // these are of the skipped periods
  Counts counts_{};
  BusyTimes busy_;
};

}  // namespace forerun
