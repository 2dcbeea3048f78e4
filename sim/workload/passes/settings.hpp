// Reads a workload's settings for a dataset: its shape, its layout and the library's options.
#pragma once

#include "config/section.hpp"
#include "ops/files.hpp"

namespace forerun::workload {

// Overrides the settings that the section gives, keeps the rest, and validates the result. `ranks` is used by
// `per_rank`.
void read_dataset(const Section& section, int ranks, Dataset& dataset);

// Returns the grid in which ranks hold their blocks, with the first dimension varying slowest.
Extents rank_grid(int ranks, std::size_t dimensions);

extern const Schema dataset_schema;

}  // namespace forerun::workload
