// The parameters of GPUs and NCCL that a fit may change.
#pragma once

#include "fit/solve/free_parameters.hpp"
#include "platform/platform.hpp"

namespace forerun::fit {

void add_gpu_unknowns(FreeParameters& all, const Platform& platform, const Measurements& rows);

}  // namespace forerun::fit
