// Builds the steps of a model from the aligned columns.
#pragma once

#include "scale/step.hpp"

namespace forerun::scale {

struct Drafted {
  Draft draft;
  std::set<int> irregular;  // channels that follow no rule; the draft lacks their messages
  bool has_rough_ranks = false;
  bool needs_square = false;
};

// An anonymous draft has numbers in place of file names, and no phase names.
Drafted draft_steps(const Columns& columns, const Evidence& evidence, bool is_anonymous);

}  // namespace forerun::scale
