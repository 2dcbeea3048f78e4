#include "scale/rules/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forerun::scale {

std::string counter_name(int depth) {
  // Skips n, which is a likely name for a param.
  return {static_cast<char>('i' + depth + (depth >= 5 ? 2 : 0))};
}

std::string iteration_count_name(int depth) {
  return fmt::format("ROUNDS{}", depth);
}

std::string join_conditions(const std::vector<std::string>& conditions) {
  std::string text;
  for (const auto& condition : conditions)
    text += (text.empty() || condition.empty() ? "" : " and ") + condition;
  return text;
}

std::vector<std::string> StepContext::counters() const {
  std::vector<std::string> expressions;
  for (int depth = static_cast<int>(grows.size()) - 1; depth >= 0; --depth) {
    if (grows[depth])
      expressions.insert(expressions.end(),
                         {counter_name(depth),
                          fmt::format("({} - 1 - {})", iteration_count_name(depth), counter_name(depth))});
  }
  return expressions;
}

Point StepContext::without_repeats(Point point) const {
  for (std::size_t depth = 0; depth < grows.size(); ++depth) point.iteration[depth] *= grows[depth] ? 1 : 0;
  return point;
}

Evaluator::Evaluator(const TraceSet& trace_set)
    : trace_set_(trace_set), params_(trace_set.runs.back().params) {
  const std::array<std::string, 4> names{"rank", "ranks", group_rank, group_size};
  for (std::size_t i = 0; i < names.size(); ++i) scope_.define(names[i], &rank_variables_[i]);
  for (int axis = 0; axis < trace_set.grid.axes() && trace_set.grid.axes() > 1; ++axis) {
    scope_.define(trace_set.grid.coordinate(axis), &coordinates_[axis]);
    scope_.define(trace_set.grid.extent(axis), &extents_[axis]);
  }
  for (int depth = 0; depth < max_loop_depth; ++depth) {
    scope_.define(counter_name(depth), &iteration_[depth]);
    scope_.define(iteration_count_name(depth), &iteration_counts_[depth]);
  }
  for (auto& [name, value] : params_) scope_.define(name, &value);
}

void Evaluator::move_to(const Point& point, int split) {
  const Run& run = trace_set_.runs[point.run];
  const Shape& shape = trace_set_.shapes[point.run];
  const auto& position = trace_set_.splits.position(split, point.run, point.rank);
  std::ranges::copy(std::array{point.rank, run.ranks(), position.member, position.size},
                    rank_variables_.begin());
  std::ranges::copy(shape.coordinates_of(point.rank), coordinates_.begin());
  std::ranges::copy(shape.extents, extents_.begin());
  std::ranges::copy(point.iteration, iteration_.begin());
  std::ranges::copy(point.iterations, iteration_counts_.begin());
  for (auto& [name, value] : params_) value = run.params.at(name);
}

const Expression& Evaluator::operator[](const std::string& text) {
  const auto cached = compiled_.find(text);
  if (cached != compiled_.end()) return cached->second;
  return compiled_.emplace(text, Expression(Node::scalar(text.empty() ? "1" : text), scope_)).first->second;
}

}  // namespace forerun::scale
