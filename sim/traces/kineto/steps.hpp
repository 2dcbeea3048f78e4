// What the hosts do, in the order of time, and how that becomes a rank's thread.
#pragma once

#include "core/containers/external_sorter.hpp"
#include "traces/kineto/collectives.hpp"

namespace forerun::traces::kineto {

struct Step {
  Rank rank = 0;
  StreamNumber stream = no_stream;  // if it is in one
  std::int64_t number = 0;          // in the order of making. A wait for the step has this as its event
  std::int64_t waiters = 0;
  Seconds from;  // on the host, which waited between the two
  Seconds to;
  Operation operation;
  Collectives::Ticket ticket;

  bool operator<(const Step& other) const {
    return std::tie(rank, to, number) < std::tie(other.rank, other.to, other.number);
  }
};

using Steps = ExternalSorter<Step>;

// Fills the time between steps with compute, and records an event after each step that is waited for. An
// event is used again after its last wait, since a simulation remembers every one.
class ThreadWriter {
 public:
  ThreadWriter(Spool& spool, int thread) : spool_(spool), thread_(thread) {}

  void write(Step step);
  void work_until(Seconds time, const Location& where);

 private:
  struct Awaited {
    Label event = 0;
    std::int64_t waiters = 0;
  };

  Spool& spool_;
  int thread_;
  Seconds clock_;
  std::map<std::int64_t, Awaited> awaited_;  // by the number of the step
  std::vector<Label> spare_events_;
};

}  // namespace forerun::traces::kineto
