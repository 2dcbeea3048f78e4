// What a workload says of a dataset: its shape, its layout, and how the library is set.
#pragma once

#include "config/section.hpp"
#include "ops/files.hpp"

namespace forerun::workload {

// Changes what the section gives and leaves the rest, and then checks the whole. `ranks` is for `per_rank`.
void read_dataset(const Section& section, int ranks, Dataset& dataset);

// The grid in which ranks hold their blocks, with the first dimension slowest.
Extents rank_grid(int ranks, std::size_t dimensions);

extern const Schema dataset_schema;

}  // namespace forerun::workload
