// A study file, read and checked as far as that goes without its platforms and workloads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "core/process_pool.hpp"
#include "study/spec/axis.hpp"

namespace forerun::study {

constexpr std::string_view shipped_studies = "workloads/studies";

// One workload of the mix, and how it counts.
struct Application {
  std::string name;
  double weight = 1;
  std::optional<double> minimum;  // of its improvement
  Node work;                      // an expression, or null
};

// What the study, or an offer, says of how an application runs.
struct Setup {
  Node workload;
  std::vector<Override> changes;
  std::optional<Seconds> anchor;
};

// What the study says of all its machines, or what an offer or the reference adds.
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

// What the command line adds to a study.
struct StudyOptions {
  std::vector<Override> overrides;
  std::uint64_t seed = 1;
  bool exact = false;
};

struct Study {
  Study(std::string_view name, StudyOptions options);

  // Of all combinations of the axes, before constraints.
  double combinations() const;

  bool has_offers() const { return !offers.empty(); }

  // The application that a path such as "applications.NAME.nodes" belongs to, and the rest of the path.
  std::optional<std::pair<std::size_t, std::string>> split_application_path(std::string_view path) const;

  Node tree;
  StudyOptions options;
  std::string title;
  std::vector<Application> applications;
  Offer common;
  std::vector<Offer> offers;
  std::optional<Offer> reference;  // without one, the first design is
  std::vector<Axis> axes;          // that of the offers first
  std::vector<Node> constraints;
  std::vector<std::uint64_t> seeds;

  std::string currency;
  std::optional<double> budget;
  std::optional<Watts> power_cap;
  std::vector<Node> scores;  // each under its name; the first decides
  double uncertainty = 0;

  std::optional<SearchPlan> search;
  Node sensitivity;
  ChildLimits limits;
};

std::vector<const Schema*> study_schemas();

}  // namespace forerun::study
