// The processor on which a workload's times of compute were taken, and how far memory set their pace.
#pragma once

#include <optional>
#include <vector>

#include "ops/program.hpp"

namespace forerun::model {

struct RecordedCpu {
  FlopRate speed;
  std::optional<Bandwidth> memory_bandwidth;  // of a node; without it, all compute counts as arithmetic
  std::vector<int> sharers;                   // for each rank, how many shared that; empty for as many as now
  std::vector<std::optional<double>> memory_bound;  // for each phase

  bool has_unknown_share() const;
};

// Empty if the workload describes none.
std::optional<RecordedCpu> read_recorded_cpu(const Section& workload, const ProgramFacts& facts);

extern const Schema recorded_cpu_schema;

}  // namespace forerun::model
