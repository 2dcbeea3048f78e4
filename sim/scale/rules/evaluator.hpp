// Evaluates candidate expressions with the parser of synthetic workloads, so that the model that is tested is
// the model that is written.
#pragma once

#include "config/expression.hpp"
#include "scale/rules/loops.hpp"

namespace forerun::scale {

// One rank, in one iteration of the loops around a step.
struct Point {
  int run = 0;
  std::array<int, max_loop_depth> iteration{};
  std::array<int, max_loop_depth> iterations{};
  Rank rank = 0;

  auto operator<=>(const Point&) const = default;
};

// The loops, the group and the grid axis that a step's expressions may refer to.
struct StepContext {
  std::vector<bool> grows;  // for each enclosing loop, whether its length depends on the run
  int split = 0;
  int axis = none;  // the grid axis along which the step's messages go

  // Returns the counters of the growing loops, each counting up and counting down to 0. The innermost come
  // first.
  std::vector<std::string> counters() const;

  // Returns the point with iteration 0 for each plain repeat.
  Point without_repeats(Point point) const;
};

std::string counter_name(int depth);
std::string iteration_count_name(int depth);

// Joins conditions as in "a and b". The result is empty if there are none.
std::string join_conditions(const std::vector<std::string>& conditions);

class Evaluator {
 public:
  explicit Evaluator(const TraceSet& trace_set);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  const TraceSet& trace_set() const { return trace_set_; }

  void move_to(const Point& point, int split = 0);
  const Expression& operator[](const std::string& text);

 private:
  const TraceSet& trace_set_;
  Scope scope_;
  std::map<std::string, Expression> compiled_;
  std::array<double, 4> rank_variables_{};  // the rank and the number of ranks, in the world and in the group
  std::array<double, max_axes> coordinates_{};
  std::array<double, max_axes> extents_{};
  std::array<double, max_loop_depth> iteration_{};
  std::array<double, max_loop_depth> iteration_counts_{};
  std::map<std::string, double> params_;
};

}  // namespace forerun::scale
