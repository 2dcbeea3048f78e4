// A learned model, and what the report says about the model.
#pragma once

#include <span>

#include "scale/description.hpp"

namespace forerun::scale {

// A set of messages that follow no exact rule, and are replaced by a pattern with the same totals.
struct Fallback {
  std::string what;     // such as "send in remap"
  std::string pattern;  // "queue", or a layout of the peers step
  std::string description;
  double share = 0;  // share of the largest run's messages
};

// The share of the mean compute time by which the slowest ranks lengthen a run beyond the model's own steps.
constexpr const char* imbalance_param = "imbalance";

struct Model {
  ModelDescription draft;
  bool is_by_site = false;
  std::string grid;
  std::map<std::string, int> steps;  // the number of steps, by action
  std::vector<Fallback> fallbacks;
  std::vector<std::string> cautions;

  // By metric, how much its likely laws disagree at four times the largest size.
  std::map<std::string, double> doubts;
  // The name of the variable that the compute depends on, and its value in each run.
  std::string size_variable = "ranks";
  std::vector<double> sizes;

  // Takes the imbalance of each run that the model was learned from, and ignores any further values.
  void set_imbalance(std::span<const double> by_run);

  // Multiplies the messages' sizes by a factor for each run. Beyond the runs, the last factor stays.
  void scale_messages(const std::vector<double>& by_run);

  // Returns an expression for the number of times that the size has doubled beyond the runs.
  std::string doublings(int largest_ranks) const;
};

// Adds the settings, parameters and notes that every model has.
Model finished(Model model, const Runs& runs, SymbolTable& symbols);

}  // namespace forerun::scale
