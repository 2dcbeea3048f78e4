// Fits the costs of a training framework to measured steps.
#pragma once

#include "fit/solve/compute.hpp"

namespace forerun::fit {

// Fits the keys that `costs` names, or else every cost that the framework states. Each row names its
// workload, whose own framework is replaced.
Calibration fit_framework(const Scenario& scenario, const std::string& framework,
                          const std::vector<RunsOn>& runs, std::vector<std::string> costs,
                          const std::function<void(int simulations)>& on_progress);

// Returns the YAML of a framework that extends `base`.
std::string to_framework(const Calibration& calibration, const std::string& base, const std::string& origin);

}  // namespace forerun::fit
