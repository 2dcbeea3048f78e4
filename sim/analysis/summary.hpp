// Turns a finished simulation into its result: where the time went, what limited it, and what was assumed.
#pragma once

#include "engine/simulation.hpp"

namespace forerun::analysis {

// `alone` has each job's time on an otherwise empty machine, or is empty if there is only one job.
// `bounds` has the times at the extremes of an unknown memory-bound share.
Result summarise(engine::Simulation& simulation, const std::vector<Seconds>& alone,
                 std::optional<Interval> bounds);

}  // namespace forerun::analysis
