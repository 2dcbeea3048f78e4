// Holds a learned model to its own traces, and estimates its error on more ranks.
#pragma once

#include "analysis/comparison.hpp"
#include "scale/model.hpp"

namespace forerun::analysis {

struct Reproduction {
  static constexpr double tolerance = 0.03;

  std::map<std::string, double> errors;  // by metric, the largest on any trace
  std::string failure;                   // why a trace could not be compared, if one could not
  std::vector<double> imbalances;        // by run
  std::vector<double> byte_ratios;       // of each trace's messages to the model's
};

// Sets the model's imbalance so that it takes as long as each of its traces.
Reproduction reproduce(scale::Model& model, const scale::Runs& runs, const std::string& platform);

// Compares the largest trace with a model that was learned from the other traces.
struct SelfCheck {
  // Some true errors lie beyond its estimate, so a pass needs an estimate of half what it promises.
  static constexpr double promised_error = 0.2;
  static constexpr double max_error = promised_error / 2;
  static constexpr int doublings = 2;  // from the largest trace to the size that the errors are for

  int from_ranks = 0;  // the largest rank count that the model was learned from
  int ranks = 0;
  Contrast comparison;
  std::map<std::string, double> errors;  // by metric; the truth is likely within a factor of 1 + error
  std::string failure;                   // the reason why there is no comparison, if there is none

  double error_of_core_sharing = 0;  // its part in the errors of the times
  bool needs_larger_traces = true;   // The check fails even without that part.

  int interval_ranks() const { return ranks << doublings; }

  // Returns the metric with the largest error, of those that decide a prediction.
  const Metric& least_certain() const;
  bool has_passed() const;
  // Returns the rank count at which that error reaches `max_error`, or nothing if there is no error.
  std::optional<double> trusted_ranks() const;
  // Returns the rank counts to record next, if larger traces are needed.
  std::vector<int> next_sizes() const;

  // Returns the keys that carry the verdict into the model's predictions.
  scale::KeyValues stored(const scale::Model& model, bool is_anonymous) const;
};

SelfCheck check_on_largest(const scale::Model& model, const Reproduction& reproduction, scale::Runs runs,
                           scale::SymbolTable& symbols, const std::string& platform);

}  // namespace forerun::analysis
