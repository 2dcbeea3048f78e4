// Learns a scaling model from traces, and checks the method on the largest trace.
#pragma once

#include <functional>

#include "analysis/self_check.hpp"

namespace forerun::analysis {

struct ScaleRequest {
  std::vector<std::string> traces;
  std::vector<std::string> params;  // such as "n=100,200,400"
  std::string platform;
  bool is_anonymous = false;
  std::function<void(const std::string&)> on_progress;  // may be empty
};

struct Scaling {
  std::vector<int> ranks;  // the rank counts of the traces, in ascending order
  std::vector<std::string> params;
  bool is_anonymous = false;
  scale::Model model;
  std::string text;
  std::string obstacle;  // why the model has no exact rules, if it has none
  Reproduction reproduction;
  SelfCheck check;
  std::vector<std::string> warnings;
};

// Throws InputError for the faults of a request that show without reading its traces.
void check_request(const ScaleRequest& request);

Scaling learn_scaling(const ScaleRequest& request);

}  // namespace forerun::analysis
