// Makes the threads of a rank wait for each other as their pipes and semaphores made them in the recording.
// A wait follows the post that allowed it, a read follows the write of its last byte, and a write follows the
// read that made room for it. Each such dependency points forward in recorded time, so none can deadlock.
// shared_queue.hpp gives the two cases in which the recorded order is relaxed.
#pragma once

#include "traces/native/recorded_thread.hpp"

namespace forerun::traces::native {

// Adds the steps of these dependencies to the plans.
void plan_handoffs(const ProcessRankMap::RankProcesses& rank_processes,
                   std::map<ThreadId, RankThreadPlan>& plans);

// Returns the oldest ancestor that shares a channel with the worker, or else the worker itself. The search
// ends at `first`, the first process of the rank.
const Process* employer_of(const Process& worker, const Process& first);

}  // namespace forerun::traces::native
