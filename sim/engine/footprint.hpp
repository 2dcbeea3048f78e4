// Checks that a workload's declared memory fits the nodes and the GPUs that it is placed on.
#pragma once

#include "model/job_context.hpp"
#include "workload/workload.hpp"

namespace forerun::engine {

// Sets the GPU memory aside, and returns the host memory on the fullest node. Throws ProgramFailure if a node
// or a GPU overflows.
Bytes require_fit(workload::Workload& workload, model::JobContext& job);

}  // namespace forerun::engine
