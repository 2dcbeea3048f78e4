// A learned model, and what the report says about the model.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace forerun::scale {

// A set of messages that follow no rule, and are replaced by a queue or a random exchange.
struct Fallback {
  std::string what;  // such as "tag 3 in remap"
  bool is_queue = false;
  double share = 0;  // share of the largest run's messages
};

struct Model {
  std::string text;
  std::string grid;
  std::map<std::string, int> steps;  // the number of steps, by action
  std::vector<std::string> needs;
  std::vector<Fallback> fallbacks;
  std::vector<std::string> cautions;
};

}  // namespace forerun::scale
