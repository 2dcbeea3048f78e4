// Fits a platform's physical parameters to measurements.
#pragma once

#include <set>

#include "fit/validate/validation.hpp"

namespace forerun::fit {

// A value whose standard deviation is more than this part of it is not pinned down.
constexpr double widest_pinned = 0.25;

struct Calibration {
  struct Value {
    std::string path;        // without "platform."
    std::string text;        // as input; empty where it stays as it was
    double uncertainty = 0;  // one standard deviation, as a fraction
    std::string bounds;      // of a threshold, in place of that
    bool is_pinned = true;

    std::string range() const;
  };

  std::vector<Value> values;
  Node settings = Node::map();         // what else the platform gets: rules for collectives, and its errors
  std::set<std::string> fingerprints;  // of a workload's rows
  std::vector<Comparison> rows;        // after the fit
};

// Rows that say nothing about a parameter leave it alone. Throws InputError if a row cannot run, and
// ProgramFailure if the fit does not converge or misses its rows.
Calibration calibrate(const Scenario& base, const Measurements& rows,
                      const std::function<void(int simulations)>& on_progress);

// A platform that extends `base`. `origin` names the tables, and `fingerprints` all rows that were ever
// fitted.
std::string to_platform(const Calibration& calibration, const std::string& base,
                        const std::vector<Override>& overrides, const std::string& origin,
                        const std::set<std::string>& fingerprints);

}  // namespace forerun::fit
