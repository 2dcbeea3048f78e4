// Runs a simulation and summarises it, together with the extra runs that its result needs: each job alone,
// the extremes of the memory-bound share, and wider training windows.
#pragma once

#include "engine/simulation.hpp"

namespace forerun::analysis {

// Both throw InputError or ProgramFailure.
Result predict(engine::Simulation& simulation);
Result predict(const Scenario& scenario, traces::Recordings& recordings, const Listener& listener = {});

}  // namespace forerun::analysis
