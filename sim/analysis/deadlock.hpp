// Says who waits for whom, and where, once nothing more can happen.
#pragma once

#include <deque>

#include "engine/rank_thread.hpp"

namespace forerun {

// Throws ProgramFailure if a lane is stuck, or if some member of a collective never took part in it.
void require_no_deadlock(const std::deque<Lane>& lanes, const Allocation& allocation);

}  // namespace forerun
