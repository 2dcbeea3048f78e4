// The peak GPU memory of each pipeline stage. The activations of a layer follow Korthikanti et al. (2022).
#pragma once

#include "workload/transformer/setup.hpp"

namespace forerun::workload::transformer {

std::vector<MemoryUse> memory_of_stages(const Setup& setup);

}  // namespace forerun::workload::transformer
