// Collects one process's uses of pipes, socket pairs and named semaphores from its records.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "traces/native/format/handoff_records.hpp"
#include "traces/native/format/record.hpp"

namespace forerun::traces::native {

struct Handoff {
  HandoffAction action;
  bool is_of_helper = false;  // A helper thread has no other records, and does not replay.
  Field thread = 0;           // the thread's number in its process, or the start time of a helper
  Field channel = 0;
  Field amount = 0;
  Field capacity = 0;
  Ticks time{};
};

class Handoffs {
 public:
  // What the posts of a semaphore show about its use.
  struct LockUse {
    Field unlocks = 0;         // posts by a thread that had taken the semaphore
    bool is_needed = false;    // Some post is no unlock, or follows other calls under the lock.
    Ticks compute_in_locks{};  // the total directly before the unlocks
  };

  // Takes each record of the process in turn. `time` is when a timed record of that thread ends.
  void add(const Record& record, Field thread, Ticks time);

  bool shares_channel_with(const Handoffs& other) const;

  std::vector<Handoff> events;  // in the order of the records, so in time order for each thread
  std::map<Field, LockUse> semaphores;
  std::vector<Ticks> joins;  // when a thread waited for the end of other threads or processes

 private:
  struct ThreadState {
    std::map<Field, Field> calls_at_wait;  // by each semaphore that the thread has taken and not posted
    Field calls = 0;                       // the number of the thread's other records so far
    std::size_t latest_write = 0;          // an index into `events`
  };

  void add_post(const Handoff& post, ThreadState& state, Ticks compute);

  std::map<std::pair<bool, Field>, ThreadState> threads_;
  std::set<Field> channels_;
};

}  // namespace forerun::traces::native
