// The processor on which a workload's compute times were measured, how its ranks used that processor, and how
// memory-bound that compute was.
#pragma once

#include <optional>
#include <vector>

#include "model/cpu/time_scaler.hpp"
#include "ops/program.hpp"
#include "platform/platform.hpp"

namespace forerun::model {

struct RecordedCpu {
  std::optional<CpuSpec> cpu;  // Without it, times change only with the number of threads.
  std::string name;            // of the part or the platform, if there is one

  // A processor that is described by a few keys takes the others from the platform that it is compared with.
  // Without a memory bandwidth, no compute is memory-bound.
  bool states_cores = false;
  bool states_bandwidth = false;
  bool states_memory_efficiency = false;
  bool states_core_bandwidth = false;

  std::vector<int> sharers;  // ranks on each rank's recorded node; empty if the same as in this run
  int threads = 1;
  Binding binding = Binding::even;
  std::vector<std::optional<double>> memory_bound;  // for each phase
  Bytes working_set;
  std::optional<CpuSpec> anchor;       // The times are known to be right on this processor.
  std::optional<int> ranks_on_anchor;  // on one node; at most as many as fill it

  // Returns the cores of each rank of a recorded node. The processor must be known.
  std::vector<RankCores> cores(const CpuSpec& simulated, int ranks) const;
};

RecordedCpu read_recorded_cpu(const Section& workload, const ProgramFacts& facts);

// Returns the workload's keys of `recorded_cpu_schema`, as plain values that do not refer to other files.
std::map<std::string, std::string> recorded_cpu_settings(const Section& workload,
                                                         const RecordedCpu& recorded);

// Returns the processor of a YAML platform's first node, as the keys `cpu` and `memory`.
Node describe_processor(const Platform& platform, const Location& where = {});

// Returns whether a key of a workload describes the recorded processor itself, as opposed to its use.
bool describes_recorded_cpu(std::string_view key);

extern const Schema recorded_cpu_schema;

}  // namespace forerun::model
