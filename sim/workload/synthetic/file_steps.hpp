// Reads the files and datasets of a synthetic workload.
#pragma once

#include "ops/program.hpp"
#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {

// The first is called before the steps are compiled, and the second afterwards.
void read_datasets(const Section& workload, Context& context);
void finish_files(const Section& workload, Context& context, ProgramFacts& facts);

}  // namespace forerun::workload::synthetic
