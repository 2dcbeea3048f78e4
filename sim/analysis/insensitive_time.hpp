// Finds the parts of a run's time that would change with the hardware in reality, and do not in the
// simulation.
#pragma once

#include "engine/job.hpp"

namespace forerun::analysis {

// The result has its breakdown and its limits.
void add_insensitive_times(Result& result, const Platform& platform, const engine::Machine& machine,
                           const std::deque<engine::Job>& jobs);

}  // namespace forerun::analysis
