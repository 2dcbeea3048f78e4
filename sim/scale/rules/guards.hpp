// Finds the `when` condition that selects the ranks of a step.
#pragma once

#include <optional>

#include "scale/rules/evaluator.hpp"

namespace forerun::scale {

struct Membership {
  std::vector<Point> in;
  std::vector<Point> out;
};

// Returns a condition that is exact in the largest run. The smaller runs break ties. The condition is empty
// if every rank takes part, and absent if none was found. `distance` is the distance to the step's peer, or
// 0.
std::optional<std::string> fit_guard(const Membership& ranks, const StepContext& context, int distance,
                                     Evaluator& evaluator);

}  // namespace forerun::scale
