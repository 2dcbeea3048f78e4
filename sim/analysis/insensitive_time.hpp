// Finds the parts of a run's time that would change with the hardware in reality, and do not in the
// simulation.
#pragma once

#include "engine/job.hpp"

namespace forerun {

// The result has its breakdown and its limits.
void add_blind_spots(Result& result, const Platform& platform, const Machine& machine,
                     const std::deque<Tenant>& tenants);

}  // namespace forerun
