// Applies a workload's `files` to the sets of files that its program uses.
#pragma once

#include "config/section.hpp"
#include "ops/program.hpp"

namespace forerun::workload {

// Also adds the sets and their recipes to the facts. The first `datasets` sets hold datasets.
void apply_file_settings(const Section& workload, const std::vector<FileSet*>& sets, ProgramFacts& facts,
                         std::size_t datasets = 0);

}  // namespace forerun::workload
