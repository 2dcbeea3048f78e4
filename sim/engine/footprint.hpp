// Whether a workload's declared memory fits the nodes and GPUs that it is placed on.
#pragma once

#include "engine/machine.hpp"

namespace forerun::engine {

// Returns what the fullest node and the fullest GPU hold. Throws ProgramFailure when one overflows.
workload::Footprint require_fit(workload::Workload& workload, JobContext& allocation);

}  // namespace forerun::engine
