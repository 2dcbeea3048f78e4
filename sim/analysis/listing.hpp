// Lists a workload's operations, for commands that read them without predicting a time. If the operations
// depend on the machine, as for a workload that fills its nodes or that answers whichever rank asks first,
// they are taken from a run on a platform.
#pragma once

#include <optional>

#include "analysis/predict.hpp"
#include "traces/recording.hpp"

namespace forerun::analysis {

// Listing such a workload needs a simulation, and a process can run only one.
bool reacts_to_outcomes(const Node& node);

class Listing {
 public:
  // The scenario need not name a platform.
  explicit Listing(Scenario scenario, traces::Recordings loaded = {});

  Program& program() { return captured_ ? *captured_ : workload().program(); }
  std::string name() { return workload().name(); }

  // Returns the program's facts, with the workload's settings added.
  ProgramFacts facts();

 private:
  workload::Workload& workload() {
    return simulation_ ? simulation_->jobs.front().workload() : workload_.value();
  }
  void capture();

  traces::Recordings recordings_;
  std::optional<workload::Workload> workload_;
  std::optional<engine::Simulation> simulation_;
  std::unique_ptr<traces::Recording> captured_;
};

}  // namespace forerun::analysis
