// Predicts one run. SimGrid allows one simulation per process, so a caller that wants several must fork for
// each.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/parameter.hpp"
#include "result/result.hpp"
#include "result/timeline.hpp"

namespace forerun {

struct Scenario {
  std::string platform;  // a path or a shipped name
  std::string workload;
  std::vector<Override> overrides;
  std::uint64_t seed = 1;
  bool exact = false;
  int processes = 1;  // the child processes that may run at once for the extra runs of a result
  bool folds =
      true;  // whether one node may represent others that provably do the same, unless `exact` is set
};

// Callbacks that report on the simulation while it runs.
struct Listener {
  std::function<void(const std::string& warning)> on_warning = [](const std::string&) {};
  std::function<void(double fraction, Seconds simulated)> on_progress = [](double, Seconds) {};
  Timeline* timeline = nullptr;
};

// Throws InputError or ProgramFailure.
Result simulate(const Scenario& scenario, const Listener& listener = {});

}  // namespace forerun
