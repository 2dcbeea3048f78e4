// Finds how far a program's compute is bound by memory, from runs on processors that differ.
#pragma once

#include "fit/solve/calibration.hpp"

namespace forerun::fit {

struct RunsOn {
  std::string platform;
  Measurements rows;  // whole runs; the workload that they name is ignored
};

// One share for all phases, and these of the workload's `params`. The scenario has no platform.
Calibration fit_to_runs(const Scenario& scenario, const std::vector<RunsOn>& runs,
                        const std::vector<std::string>& params,
                        const std::function<void(int simulations)>& on_progress);

// A share for each phase, from a second recording of the same run. Both workloads describe their processors.
Calibration fit_to_recording(const Scenario& scenario, const std::string& other);

// A workload that extends `base`.
std::string to_workload(const Calibration& calibration, const std::string& base,
                        const std::vector<Override>& overrides, const std::string& origin);

}  // namespace forerun::fit
