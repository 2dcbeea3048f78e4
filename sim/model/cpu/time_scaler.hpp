// Moves a measured compute time from one rank's cores to another's. The time is divided into scalar code,
// vector code and memory traffic, and each part is scaled by its own rate. docs/cpus.md has the equations.
#pragma once

#include <optional>

#include "model/cpu/rank_cores.hpp"
#include "ops/thread_operations.hpp"

namespace forerun::model {

struct ScaledTime {
  Seconds core;
  Seconds memory;
  double busy_threads = 1;          // on average
  bool is_limited_by_core = false;  // The memory time depends on the limit of a core, not on the domain's.

  Seconds total() const { return core + memory; }
};

// How much of a time without counter readings is spent on memory traffic.
struct MemoryBound {
  std::optional<double> stated;  // a share of the time
  double assumed = 0;            // Machine::assumed_memory_bound
};

class TimeScaler {
 public:
  TimeScaler(RankCores recorded, RankCores simulated);

  ScaledTime scale(const op::Compute& work, MemoryBound memory_bound) const;

  // Returns whether memory traffic scales differently from the rest, so that its share of a time matters.
  bool depends_on_memory_bound() const;

  // Returns the relative error that holds nine in ten scaled times.
  double error(bool has_counters) const;

 private:
  double core_ratio(double vector_share) const;
  double memory_ratio(const op::Compute& work, double threads_before, double threads) const;

  RankCores from_;
  RankCores to_;
  double vector_ratio_;  // This and the next are ratios of the simulated time to the measured time.
  double scalar_ratio_;
};

}  // namespace forerun::model
