// How far a platform's predictions are from rows, as a fit changes it.
#pragma once

#include <map>

#include "fit/benchmarks/predictor.hpp"

namespace forerun::fit {

// A gain in loss of about two standard deviations.
constexpr double telling = 2;

// What noise and the model's own error allow. A residual is the logarithm of a prediction over its
// measurement, in units of this.
double tolerance_of(const Measurement& row);

class Objective {
 public:
  using Filter = std::function<bool(const Measurement&)>;

  // Throws InputError from any call in which a row cannot run.
  Objective(const Scenario& base, const Measurements& rows,
            const std::function<void(int simulations)>& on_progress);

  const Measurements& rows() const { return rows_; }

  // A null value takes the change back.
  void set(const std::string& path, const Node& value);
  Node get(const std::string& path) const { return changes_.contains(path) ? changes_.at(path) : Node(); }

  std::vector<Estimate> estimates(std::span<const Measurement* const> rows);

  // Of all rows; those that are not `wanted` keep their values in `known`.
  std::vector<double> residuals(const Filter& wanted = {}, std::vector<double> known = {});

 private:
  const Measurements& rows_;
  Predictor predict_;
  std::map<std::string, Node> changes_;
  int simulations_ = 0;
};

}  // namespace forerun::fit
