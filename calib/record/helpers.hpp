// Tracks helper threads, which compute for a process while its main thread waits for them. The main thread's
// CPU time alone would miss their work.
#pragma once

#include <ctime>
#include <map>
#include <mutex>

#include "journal.hpp"

namespace forerun::record {

Ticks read_clock(clockid_t clock);

class HelperThreads {
 public:
  // A helper calls these itself. A thread leaves when it ends, or when it calls MPI, in which it may spin.
  void enter();
  void leave();

  std::size_t size();

  // The main thread calls this after each interval between two calls. Returns how much of its time off the
  // CPU the main thread would have waited for its helpers if each had had a core. That is at least the work
  // of the busiest helper beyond the main thread's own work.
  Ticks work_awaited(Ticks now, Ticks own_work, Ticks off_cpu);

 private:
  struct Helper {
    Ticks seen;   // the helper's CPU clock at the last sample
    Ticks after;  // the work of helpers that had ended when this one began
    int thread;
    Ticks queued;  // the time spent waiting for a core, as of the last long wait
  };

  Ticks time_without_core();

  std::mutex mutex_;
  std::map<clockid_t, Helper> running_;
  Ticks ended_{};       // the longest chain of work among the helpers that have left since the last sample
  Ticks ended_work_{};  // the total work of those helpers
  Ticks ended_queued_{};
  Ticks own_work_{};
  Ticks own_queued_{};
  Ticks next_sample_{};
};

}  // namespace forerun::record
