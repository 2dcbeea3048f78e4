// The objective of a fit: the residuals between a platform's predictions and the measured rows, as parameters
// change.
#pragma once

#include <map>

#include "fit/benchmarks/predictor.hpp"

namespace forerun::fit {

// A reduction of the loss by this much corresponds to about two standard deviations.
constexpr double min_significant_gain = 2;

// Returns the relative error that measurement noise and model error can explain. A residual is log(prediction
// / measurement) divided by this tolerance.
double tolerance_of(const Measurement& row);

class Objective {
 public:
  using Filter = std::function<bool(const Measurement&)>;

  // Any later call throws InputError if a row cannot run.
  Objective(const Scenario& base, const Measurements& rows,
            const std::function<void(int simulations)>& on_progress);

  const Measurements& rows() const { return rows_; }

  // A null value removes the change.
  void set(const std::string& path, const Node& value);
  Node get(const std::string& path) const { return changes_.contains(path) ? changes_.at(path) : Node(); }

  std::vector<Estimate> estimates(std::span<const Measurement* const> rows);

  // Returns the residuals of all rows. Rows that `filter` rejects keep their values from
  // `previous_residuals`.
  std::vector<double> residuals(const Filter& filter = {}, std::vector<double> previous_residuals = {});

 private:
  const Measurements& rows_;
  Predictor predict_;
  std::map<std::string, Node> changes_;
  int simulations_ = 0;
};

}  // namespace forerun::fit
