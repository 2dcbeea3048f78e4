// Refuses a simulation that would not fit in the memory of the computer that runs forerun, before it starts.
#pragma once

#include "engine/job.hpp"

namespace forerun::engine {

// Estimates the memory from the first operations of a few ranks. Throws InputError if it does not suffice.
void require_host_memory(std::deque<Job>& jobs, model::Machine& machine);

}  // namespace forerun::engine
