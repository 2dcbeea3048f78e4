// Fits a platform's physical parameters to measurements.
#pragma once

#include <set>

#include "fit/validate/validation.hpp"

namespace forerun::fit {

// A value counts as determined by the data if its relative standard deviation is below this limit.
constexpr double max_determined_uncertainty = 0.25;

struct Calibration {
  struct Value {
    std::string path;        // without "platform."
    std::string text;        // as input text; empty if the value is unchanged
    double uncertainty = 0;  // one standard deviation, as a fraction
    std::string bounds;      // replaces `uncertainty` for a threshold
    bool is_determined = true;
    bool is_at_peak = false;  // The value is an efficiency, and has reached 1.

    std::string range() const;
  };

  std::vector<Value> values;
  Node settings = Node::map();         // such as those of MPI, and the `calibration` section
  std::set<std::string> fingerprints;  // the rows that a workload was fitted to
  std::vector<Comparison> rows;        // the predictions after the fit
};

// A parameter that no row depends on is left unchanged. Throws InputError if a row cannot run, and
// ProgramFailure if the fit does not converge or does not reproduce its rows.
Calibration calibrate(const Scenario& base, const Measurements& rows,
                      const std::function<void(int simulations)>& on_progress);

// Returns the YAML of a platform that extends `base`. `origin` names the tables, and `fingerprints`
// identifies all rows that this and earlier fits used.
std::string to_platform(const Calibration& calibration, const std::string& base,
                        const std::vector<Override>& overrides, const std::string& origin,
                        const std::set<std::string>& fingerprints);

}  // namespace forerun::fit
