// How far one workload is from another, in what it does and in how long it takes.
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
};

// The scenario's overrides hold for both, but those of a model's ranks and params do not reach a trace.
// Without a platform, the time is that on gpu-cluster. Every simulation runs in a child process.
Contrast compare_workloads(Scenario reference, const std::string& other);

}  // namespace forerun::analysis
