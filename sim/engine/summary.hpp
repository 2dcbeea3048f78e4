// Turns a finished run into its result: where the time went, what limited it, and what was assumed.
#pragma once

#include <deque>

#include "engine/lane.hpp"

namespace forerun {

// The warnings that are known before the run starts.
std::vector<std::string> input_warnings(const Workload& workload, const Allocation& allocation);

Result summarise(const Platform& platform, const Workload& workload, const Allocation& allocation,
                 const std::deque<Lane>& lanes);

}  // namespace forerun
