// Describes the pipes and semaphores of a rank as counters, which some handoffs raise and others lower.
#pragma once

#include "traces/native/handoff_places.hpp"

namespace forerun::traces::native {

// A semaphore's value, the bytes in a pipe, the room in a pipe, or the notifications of a blocked thread.
struct HandoffCounter {
  enum class Of : std::uint8_t { semaphore, data, room, notifications };

  struct Change {
    Ticks time;
    Field amount;
    HandoffPlace place;
  };

  Field initial = 0;
  std::vector<Change> gives;  // in time order
  std::vector<Change> takes;  // in time order
};

using HandoffCounters = std::map<std::pair<HandoffCounter::Of, Field>, HandoffCounter>;  // by channel

HandoffCounters count_handoffs(const ProcessRankMap::RankProcesses& rank_processes);

}  // namespace forerun::traces::native
