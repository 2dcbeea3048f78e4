// Refuses a simulation that this computer's memory cannot hold, before it has taken much.
#pragma once

#include "engine/job.hpp"

namespace forerun::engine {

// The need is an estimate, from the first operations of a few ranks. Throws InputError.
void require_host_memory(std::deque<Job>& jobs, Machine& machine);

}  // namespace forerun::engine
