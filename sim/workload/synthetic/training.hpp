// Models a training run with PyTorch's DataLoader. Each worker is a thread that loads whole batches,
// round-robin with the other workers, and stays at most `prefetch` batches ahead. The rank takes the batches
// in order, and runs a step on each. Workers restart in every epoch.
#pragma once

#include "ops/program.hpp"
#include "workload/synthetic/script.hpp"

namespace forerun::workload::synthetic {

class Training {
 public:
  Training(const Section& workload, Context& context, Variables& variables, ProgramFacts& facts);

  // The rank's own thread runs `before` first.
  std::vector<std::unique_ptr<OperationStream>> open(const std::vector<Statement>& before, Rank rank,
                                                     std::uint64_t seed) const;

  EpochWindow window;

 private:
  class Stream;
  enum class Shuffle : std::uint8_t { global, local, none };

  void plan_window(const Section& section, const Scope& scope);
  double weight_at(std::int64_t step) const;
  std::int64_t sample_at(Rank rank, std::int64_t position, int epoch, std::uint64_t seed) const;

  Context& context_;
  Variables& variables_;
  Location where_;
  std::int64_t samples_;
  int batch_;
  int epochs_;
  int workers_;
  int prefetch_;
  Shuffle shuffle_;
  bool resamples_;
  bool has_periodic_steps_ = false;
  std::vector<Statement> load_;
  std::vector<Statement> step_;
  std::vector<Statement> after_epoch_;
};

extern const Schema training_schema;

}  // namespace forerun::workload::synthetic
