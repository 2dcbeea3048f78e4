// Turns folded columns into the steps of a model.
#pragma once

#include "scale/step.hpp"

namespace forerun::scale {

struct Drafted {
  Draft draft;
  std::set<int> irregular;  // channels for which no rule was found. If there are any, the draft lacks them
  bool has_rough_ranks = false;
  bool needs_square = false;
};

// An anonymous draft numbers its files, and names no phase.
Drafted draft_steps(const Columns& columns, const Evidence& evidence, bool is_anonymous);

}  // namespace forerun::scale
