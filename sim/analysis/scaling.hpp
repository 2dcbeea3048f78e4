// Learns a model from traces, and checks the method on the largest of them.
#pragma once

#include "analysis/comparison.hpp"
#include "scale/model.hpp"

namespace forerun::analysis {

struct ScaleRequest {
  std::vector<std::string> traces;
  std::vector<std::string> params;  // "n=100,200,400"
  std::string platform;
  bool is_anonymous = false;
};

// The largest trace against a model of the others.
struct SelfCheck {
  static constexpr double tolerance = 0.05;

  int from_ranks = 0;  // the most that the model saw
  int ranks = 0;
  Contrast comparison;
  std::string failure;  // why there is no comparison

  // The ranks at which the worst error would pass `limit`, if it grew by as much with each further step of
  // that size. Absent where nothing drifts.
  std::optional<double> reach(double limit) const;
};

struct Scaling {
  std::vector<int> ranks;  // of the traces, rising
  std::vector<std::string> params;
  bool is_anonymous = false;
  scale::Model model;
  SelfCheck check;
  std::vector<std::string> warnings;
};

Scaling learn_scaling(const ScaleRequest& request);

}  // namespace forerun::analysis
