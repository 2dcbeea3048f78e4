// Fits the memory-bound share of a program's compute time, from runs on different processors.
#pragma once

#include "fit/solve/calibration.hpp"
#include "fit/solve/free_parameters.hpp"

namespace forerun::fit {

struct RunsOn {
  std::string platform;
  Measurements rows;  // whole runs
};

// Fits the parameters at `prefix` plus their paths. If the scenario has a workload, it replaces those of the
// rows.
Calibration fit_workload_values(const Scenario& scenario, const std::vector<RunsOn>& runs,
                                const std::string& prefix, std::vector<FreeParameter> parameters,
                                const std::function<void(int simulations)>& on_progress);

// The lines with which a fitted file begins.
std::string comments_on_fit(const Calibration& calibration, const std::string& origin,
                            std::string_view command);

// Fits one share for all phases, and the workload's parameters that `params` names. The scenario has no
// platform.
Calibration fit_to_runs(const Scenario& scenario, const std::vector<RunsOn>& runs,
                        const std::vector<std::string>& params,
                        const std::function<void(int simulations)>& on_progress);

// Fits one share per phase, from a second recording of the same run. Both workloads must describe their
// processors.
Calibration fit_to_recording(const Scenario& scenario, const std::string& other);

// Returns the YAML of a workload that extends `base`.
std::string to_workload(const Calibration& calibration, const std::string& base,
                        const std::vector<Override>& overrides, const std::string& origin);

}  // namespace forerun::fit
