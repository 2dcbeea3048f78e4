// Builds the steps of a model from the aligned columns.
#pragma once

#include "scale/step.hpp"

namespace forerun::scale {

struct DraftResult {
  Draft draft;
  std::set<int> irregular;  // channels that follow no rule; the draft lacks their messages
  bool has_approximate_ranks = false;
  bool needs_square = false;
};

// An anonymous draft has numbers in place of file names, and no phase names.
DraftResult build_steps(const Columns& columns, const TraceSet& trace_set, bool is_anonymous);

}  // namespace forerun::scale
