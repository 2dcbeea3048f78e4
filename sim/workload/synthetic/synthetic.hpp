// Reads synthetic workloads, whose steps are compiled once and yield each rank's operations on demand.
#pragma once

#include <cstdint>
#include <memory>

#include "config/section.hpp"
#include "ops/program.hpp"

namespace forerun::workload {

// `rank_variable` is what `rank` reads in the workload's scope.
std::unique_ptr<Program> read_synthetic(const Section& workload, int ranks, double& rank_variable,
                                        std::uint64_t seed);

// Adds the assumptions that the workload lists under `notes`.
void add_stated_notes(const Section& workload, ProgramFacts& facts);

// These describe the top-level keys, and the structure of a step and every kind of step.
extern const Schema synthetic_schema;
std::vector<const Schema*> synthetic_step_schemas();

// Returns null if no step has that name.
const Schema* schema_of_step(std::string_view name);

}  // namespace forerun::workload
