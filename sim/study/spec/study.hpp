// A study file, read and checked as far as possible without loading its platforms and workloads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "core/process_pool.hpp"
#include "study/spec/axis.hpp"

namespace forerun::study {

constexpr std::string_view shipped_studies = "workloads/studies";

// One workload of the mix, with its weight in the score.
struct Application {
  std::string name;
  double weight = 1;
  std::optional<double> minimum;  // the smallest acceptable improvement
  Node work;                      // an expression, or null
};

// The settings with which the study, or one offer, runs an application.
struct Setup {
  Node workload;
  std::vector<Override> changes;
  std::optional<Seconds> anchor;
};

// The settings that all machines of a study share, or the settings that an offer or the reference adds.
struct Offer {
  std::string name;
  Node platform;
  Node params;
  std::vector<Override> changes;
  std::vector<Setup> setups;  // one for each application
  Node cost;                  // a map of expressions, or null
  Node power;
};

struct SearchPlan {
  std::size_t runs = 0;
  std::uint64_t seed = 1;
};

// The settings that the command line adds to a study.
struct StudyOptions {
  std::vector<Override> overrides;
  std::uint64_t seed = 1;
  bool exact = false;
  bool folds = true;
};

struct Study {
  Study(std::string_view name, StudyOptions options);

  // Returns the number of combinations of all axes, before constraints drop any.
  double combinations() const;

  bool has_offers() const { return !offers.empty(); }

  // Splits a path such as "applications.NAME.nodes" into the application's index and the rest of the path.
  std::optional<std::pair<std::size_t, std::string>> split_application_path(std::string_view path) const;

  Node tree;
  StudyOptions options;
  std::string title;
  std::vector<Application> applications;
  Offer common;
  std::vector<Offer> offers;
  std::optional<Offer> reference;  // If this is empty, the first design is the reference.
  std::vector<Axis> axes;          // The axis of the offers comes first.
  std::vector<Node> constraints;
  std::vector<std::uint64_t> seeds;

  std::string currency;
  std::optional<double> budget;
  std::optional<Watts> power_cap;
  std::vector<Node> scores;  // Each key is a score's name. The first score decides.
  double uncertainty = 0;

  std::optional<SearchPlan> search;
  Node sensitivity;
  ChildLimits limits;
};

std::vector<const Schema*> study_schemas();

}  // namespace forerun::study
