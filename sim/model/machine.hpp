// The simulated machine: its clock, its network, and the parts of the models that all jobs share.
#pragma once

#include "fabric/network.hpp"
#include "model/model.hpp"

namespace forerun::model {

// Refuses unknown sections, and unknown keys in the sections of the models. Code that uses a platform before
// it builds a Machine calls this first, so that a misspelled key is reported at its own place.
void check_platform_keys(const Platform& platform);

// The constructor reads and checks every parameter of the platform.
struct Machine : ModelList {
  Machine(const Platform& description, Solver solver);

  const Platform& platform;
  FlowEngine engine;
  std::unique_ptr<Network> network;

  // How memory-bound recorded compute and kernels are if the workload does not say: from 0 for not at all,
  // through 0.5 for typical code, to 1 for entirely.
  static constexpr double typical_memory_bound = 0.5;
  double assumed_memory_bound = typical_memory_bound;

  // Totals over all job copies that have been placed so far.
  int jobs = 0;
  int ranks = 0;
  int threads = 0;  // only those that have started
};

}  // namespace forerun::model
