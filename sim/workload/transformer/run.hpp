// The steps of a run, with the data that they load and the checkpoints between them.
#pragma once

#include <memory>

#include "ops/epoch_window.hpp"
#include "ops/files.hpp"
#include "ops/outline.hpp"
#include "workload/transformer/routing.hpp"
#include "workload/transformer/step_plan.hpp"

namespace forerun::workload::transformer {

struct Loading {
  Bytes sample;
  Seconds time;  // to prepare one sample
  int workers = 0;
  FileSet files{.name = "dataset", .is_shared = true};
};

struct Checkpoints {
  int every = 0;
  bool is_in_background = false;
  Bytes per_parameter;
  FileSet files{.name = "checkpoint"};
};

struct RunSettings {
  int steps = 1;
  std::optional<Loading> loading;
  std::optional<Checkpoints> checkpoints;
  // The steps from one checkpoint to the next, and how many of them are simulated.
  EpochWindow window;
  Location where;
};

// One layout, ready to run.
class Run {
 public:
  Run(Setup setup, const RunSettings& settings, Coverage coverage, std::uint64_t seed);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  // The main thread, then the loader's workers, and then the writer of background checkpoints.
  std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) const;

  // Returns false if the run uses files, or if the experts' loads are uneven and so differ between groups.
  bool outline(Rank rank, Outline& outline) const;

  const Groups& groups() const { return groups_; }

 private:
  class Script;
  class RankStream;

  Setup setup_;
  const RunSettings& settings_;
  std::uint64_t seed_;
  Groups groups_;
  StepPlan plan_;
  ExpertLoads loads_;
  std::vector<double> saved_parameters_;  // of one rank of each stage
  mutable std::map<int, std::vector<const Call*>>
      communication_;  // the distinct calls of a stage, once needed
};

}  // namespace forerun::workload::transformer
