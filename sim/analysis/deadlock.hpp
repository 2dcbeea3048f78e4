// Says who waits for whom, and where, once nothing more can happen.
#pragma once

#include <deque>

#include "engine/rank_thread.hpp"

namespace forerun::analysis {

// Throws ProgramFailure if a thread is stuck, or if some member of a collective never took part in it.
void require_no_deadlock(const std::deque<engine::RankThread>& threads, const engine::JobContext& allocation);

}  // namespace forerun::analysis
