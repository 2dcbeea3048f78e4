// Decides where in the replay a handoff takes effect. A helper thread does not replay, so its handoffs move
// to the thread that it works for. A write or a post only ever moves to an earlier time, and a read or a wait
// to a later time.
#pragma once

#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

struct HandoffPlace {
  ThreadId thread;  // The process is null if no thread replays the handoff.
  Ticks time{};

  auto operator<=>(const HandoffPlace&) const = default;
};

// Returns a place for each of the process's handoffs. `queues` are the semaphores that are not mere locks.
std::vector<HandoffPlace> place_handoffs(const Process& process, const std::set<Field>& queues);

}  // namespace forerun::traces::native
