// Compiles a workload's steps into a tree of actions, loops and conditions.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "workload/synthetic/loop_periodicity.hpp"
#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {

constexpr int max_loop_depth = 16;

// The variables that expressions read, besides the rank. All ranks share them, so a stream sets them before
// it evaluates an expression.
struct Variables {
  std::array<double, max_loop_depth> counters{};
  double random = 0;
  double done = 0;
  double source = 0;
  double tag = 0;
  double bytes = 0;
  double job = 0;
  TrainingPosition training;
};

struct Statement {
  Location where;
  int enclosing_loops = 0;
  std::optional<Formula<double>> when;
  std::optional<Formula<int>> every;

  // A statement has either one action, or a body that may be repeated.
  CompiledStep action;
  std::optional<Formula<double>> repeat;
  std::optional<Formula<double>> until;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  LoopPeriodicity periodicity;
  double estimated_actions = 1;  // the estimated number of actions that it runs, for showing progress

  // Evaluates `repeat`. The margin keeps 0.3 / 0.1 from rounding down to 2.
  std::int64_t iterations() const { return static_cast<std::int64_t>(repeat.value()() + 1e-6); }
};

double sum_estimated_actions(std::span<const Statement> list);

std::vector<Statement> compile_script(const Section& workload, const Node& steps, Context& context,
                                      Variables& variables);

const std::vector<StepKind>& step_kinds();
extern const Schema statement_schema;

}  // namespace forerun::workload::synthetic
