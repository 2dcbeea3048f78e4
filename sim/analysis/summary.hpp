// Turns a finished run into its result: where the time went, what limited it, and what was assumed.
#pragma once

#include <deque>

#include "engine/job.hpp"

namespace forerun {

// The warnings that are known before the run starts.
std::vector<std::string> input_warnings(const Machine& machine, const std::deque<Tenant>& tenants);

// `alone` has each tenant's time on an empty machine, or nothing if there is only one job.
Result summarise(const Platform& platform, Machine& machine, const std::deque<Tenant>& tenants,
                 const std::vector<Seconds>& alone);

}  // namespace forerun
