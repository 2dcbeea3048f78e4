// The synthetic language: steps that are compiled once and yield each rank's operations on demand.
#pragma once

#include <cstdint>
#include <memory>

#include "config/section.hpp"
#include "ops/program.hpp"

namespace forerun::workload {

// `rank_variable` is what `rank` reads in the workload's scope.
std::unique_ptr<Program> read_synthetic(const Section& workload, int ranks, double& rank_variable,
                                        std::uint64_t seed);

// The top-level keys, and then the structure of a step and every kind of step.
extern const Schema synthetic_schema;
std::vector<const Schema*> synthetic_step_schemas();

// Null for a name that is no step.
const Schema* schema_of_step(std::string_view name);

}  // namespace forerun::workload
