// Builds the steps of a model from the aligned columns.
#pragma once

#include "scale/rules/step.hpp"

namespace forerun::scale {

struct BuildResult {
  ModelDescription draft;
  std::set<int> irregular;  // channels that follow no rule, and `none` for other calls that do not
  bool has_approximate_ranks = false;
  bool needs_square = false;
};

// An anonymous model has numbers in place of file names, and no phase names.
BuildResult build_steps(const Columns& columns, const TraceSet& trace_set, bool is_anonymous);

}  // namespace forerun::scale
