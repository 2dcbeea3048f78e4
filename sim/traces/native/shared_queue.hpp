// Recognises queues that several producers share. The order of those producers in a recording is chance, and
// to keep it would hold a producer back where the real program would not.
#pragma once

#include "traces/native/handoff_counters.hpp"
#include "traces/native/recorded_thread.hpp"

namespace forerun::traces::native {

// The only reader of a pipe may take the writes in any order. Nobody can take a write from it, so it never
// has fewer writes than it had in the recording.
bool has_many_writers_and_one_reader(const HandoffCounter& data);

// Returns whether the threads that take a semaphore may do so in any order, without risk of a deadlock. That
// holds if each take adds one item to such a pipe, and nothing else involves a producer while the queue is in
// use. The other threads then depend only on the number of items.
bool may_share_slots(const HandoffCounter& slots, const HandoffCounters& counters,
                     const ProcessRankMap::RankProcesses& rank_processes,
                     const std::map<ThreadId, RankThreadPlan>& plans);

}  // namespace forerun::traces::native
