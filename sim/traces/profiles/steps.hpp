// Holds the host's operations in time order, and writes them as a rank's thread.
#pragma once

#include "core/containers/external_sorter.hpp"
#include "traces/profiles/collectives.hpp"
#include "traces/profiles/profiler_overhead.hpp"

namespace forerun::traces::profiles {

struct Step {
  Rank rank = 0;
  StreamNumber stream = no_stream;  // `no_stream` for a step on the host
  std::int64_t number = 0;          // in order of creation; a wait for the step uses this as its event
  std::int64_t waiters = 0;
  Seconds from;  // the host waited from `from` until `to`
  Seconds to;
  Operation operation;
  Collectives::Candidate candidate;

  bool operator<(const Step& other) const {
    return std::tie(rank, to, number) < std::tie(other.rank, other.to, other.number);
  }
};

using Steps = ExternalSorter<Step>;

// Fills the time between steps with compute, and records an event after each step that is waited for. An
// event is reused after its last wait, because a simulation keeps every event in memory.
class ThreadWriter {
 public:
  ThreadWriter(Spool& spool, int thread, OverheadFilter& overhead)
      : spool_(spool), thread_(thread), overhead_(overhead) {}

  void write(Step step);
  // Starts the thread later than the simulation.
  void start_at(Seconds time, const Location& where);
  void work_until(Seconds time, const Location& where);

 private:
  struct Awaited {
    Label event = 0;
    std::int64_t waiters = 0;
  };

  Spool& spool_;
  int thread_;
  OverheadFilter& overhead_;
  Seconds clock_;
  std::map<std::int64_t, Awaited> awaited_;  // by the number of the step
  std::vector<Label> spare_events_;
};

}  // namespace forerun::traces::profiles
