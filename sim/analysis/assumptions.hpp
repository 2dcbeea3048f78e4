// Lists the assumptions that belong to no model: those of the workload, the network and the platform's
// sources.
#pragma once

#include "engine/simulation.hpp"

namespace forerun::analysis {

// The result must have its breakdown, bottlenecks and statistics. Each note's weight follows from the share
// of the time that rests on its assumption.
void add_assumptions(Result& result, const engine::Simulation& simulation);

}  // namespace forerun::analysis
