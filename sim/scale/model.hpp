// A learned model, and what there is to say about it.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace forerun::scale {

// Messages that follow no rule.
struct Fallback {
  std::string what;  // "tag 3 in remap"
  bool is_queue = false;
  double share = 0;  // of the largest run's messages
};

struct Model {
  std::string text;
  std::string grid;
  std::map<std::string, int> steps;  // by their verb
  std::vector<std::string> needs;
  std::vector<Fallback> fallbacks;
  std::vector<std::string> cautions;
};

}  // namespace forerun::scale
