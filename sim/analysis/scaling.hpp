// Learns a scaling model from traces, and checks the method on the largest trace.
#pragma once

#include "analysis/comparison.hpp"
#include "scale/model.hpp"

namespace forerun::analysis {

struct ScaleRequest {
  std::vector<std::string> traces;
  std::vector<std::string> params;  // such as "n=100,200,400"
  std::string platform;
  bool is_anonymous = false;
};

// Compares the largest trace with a model that was learned from the other traces.
struct SelfCheck {
  static constexpr double tolerance = 0.05;

  int from_ranks = 0;  // the largest rank count that the model was learned from
  int ranks = 0;
  Contrast comparison;
  std::string failure;  // the reason why there is no comparison, if there is none

  // Returns the rank count at which the worst error would exceed `limit`, if it grew by the same amount with
  // each further step of the same ratio. Returns nothing if there is no error.
  std::optional<double> reach(double limit) const;
};

struct Scaling {
  std::vector<int> ranks;  // the rank counts of the traces, in ascending order
  std::vector<std::string> params;
  bool is_anonymous = false;
  scale::Model model;
  SelfCheck check;
  std::vector<std::string> warnings;
};

Scaling learn_scaling(const ScaleRequest& request);

}  // namespace forerun::analysis
