// The processor on which a workload's compute times were measured, and how memory-bound that compute was.
#pragma once

#include <optional>
#include <vector>

#include "ops/program.hpp"

namespace forerun::model {

struct RecordedCpu {
  FlopRate speed;
  std::optional<Bandwidth> memory_bandwidth;  // per node; without it, no compute is memory-bound
  std::vector<int> sharers;  // ranks on each rank's recorded node; empty if the same as in this run
  std::vector<std::optional<double>> memory_bound;  // for each phase

  bool has_unknown_share() const;
};

// Returns nothing if the workload describes no processor.
std::optional<RecordedCpu> read_recorded_cpu(const Section& workload, const ProgramFacts& facts);

extern const Schema recorded_cpu_schema;

}  // namespace forerun::model
