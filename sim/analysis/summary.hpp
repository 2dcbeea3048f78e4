// Turns a finished run into its result: where the time went, what limited it, and what was assumed.
#pragma once

#include <deque>

#include "engine/job.hpp"

namespace forerun::analysis {

// The warnings that are known before the run starts.
std::vector<std::string> input_warnings(const engine::Machine& machine, const std::deque<engine::Job>& jobs);

// `alone` has each job's time on an empty machine, or nothing if there is only one job.
Result summarise(const Platform& platform, engine::Machine& machine, const std::deque<engine::Job>& jobs,
                 const std::vector<Seconds>& alone);

}  // namespace forerun::analysis
