// A workload's operations, for reading them without a simulation. Where a workload leaves them to the
// machine, as one that fills its nodes or answers whoever asks first does, they are those of a run on some
// platform.
#pragma once

#include <optional>

#include "engine/simulation.hpp"
#include "traces/recording.hpp"

namespace forerun::analysis {

// Such a workload takes a simulation to list, of which a process can run only one.
bool reacts_to_outcomes(const Node& node);

class Listing {
 public:
  // The scenario need not name a platform.
  explicit Listing(Scenario scenario, traces::Recordings known = {});

  Program& program() { return captured_ ? *captured_ : workload().program(); }
  std::string name() { return workload().name(); }

  // The program's, with the workload's settings.
  ProgramFacts facts();

 private:
  workload::Workload& workload() {
    return simulation_ ? simulation_->first_job().workload() : workload_.value();
  }
  void capture();

  traces::Recordings recordings_;
  std::optional<workload::Workload> workload_;
  std::optional<engine::Simulation> simulation_;
  std::unique_ptr<traces::Recording> captured_;
};

}  // namespace forerun::analysis
