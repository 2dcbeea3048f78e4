// Compares two workloads, by their operations and by their predicted times.
#pragma once

#include "analysis/profile.hpp"
#include "engine/simulate.hpp"

namespace forerun::analysis {

struct Contrast {
  std::array<std::string, 2> names;
  std::array<int, 2> ranks{};
  std::string platform;
  std::vector<Metric> metrics;
  std::vector<std::string> warnings;

  const Metric& worst() const;
  // Returns null for a metric that is 0 in both workloads.
  const Metric* find(std::string_view name) const;
};

// The scenario's overrides apply to both workloads, except that ranks and params do not apply to a trace.
// Without a platform, the times are for gpu-cluster. Every simulation runs in a child process.
Contrast compare_workloads(Scenario reference, const std::string& other);

// Returns the time that a comparison would give the scenario's workload, which has this many ranks.
Seconds compared_time(const Scenario& scenario, int ranks);

}  // namespace forerun::analysis
