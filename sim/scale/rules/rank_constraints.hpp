// Finds the rank counts on which a model works, by dry runs at many rank counts, including primes and other
// awkward ones.
#pragma once

#include "scale/rules/step_builder.hpp"

namespace forerun::scale {

// Writes the model's `needs`, and makes a send buffered if it would otherwise deadlock. If no simple
// constraint prevents all failures, the failing channels become irregular. If no channel fails, collectives
// lose their conditions.
void find_rank_constraints(BuildResult& result, const TraceSet& trace_set);

}  // namespace forerun::scale
