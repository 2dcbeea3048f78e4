// Finds the condition that picks the ranks of a step.
#pragma once

#include <optional>

#include "scale/terms.hpp"

namespace forerun::scale {

struct Membership {
  std::vector<Point> in;
  std::vector<Point> out;
};

// It holds exactly in the largest run, and the others decide between equals. It is empty where every rank is
// in, and absent where there is none. `distance` is that to the step's peer, or 0.
std::optional<std::string> fit_guard(const Membership& ranks, const Setting& setting, int distance,
                                     Terms& terms);

}  // namespace forerun::scale
