// Holds predictions to measurements.
#pragma once

#include "fit/benchmarks/predictor.hpp"
#include "fit/logs/logs.hpp"

namespace forerun::fit {

// A platform, and what was measured on it.
struct Case {
  std::string name;
  std::string platform;
  std::vector<std::filesystem::path> tables;
  std::string machine;
  std::optional<double> median_limit;
  std::optional<double> p90_limit;
  std::optional<double> least_coverage;
  std::optional<double> worst_limit;
  bool is_of_a_list = false;  // then a faulty table fails the case, and the others still run
};

// `name` is a YAML file of cases, or empty for the shipped ones.
std::vector<Case> read_cases(const std::string& name);

struct Comparison {
  enum class Status : std::uint8_t { ok, fitted, over_limit, failed };

  struct Earlier {
    Seconds measured;
    Seconds predicted;
  };

  std::string case_name;
  Measurement row;
  Estimate estimate;
  std::optional<Earlier> baseline;

  Status status() const;
  bool is_scored() const { return estimate.time && !row.is_fitted; }

  // As a part of the measured time; positive when the prediction is too slow.
  double error() const { return estimate.time.value() / row.time - 1; }

  // Since the baseline: "prediction", "measurement", "both" or "neither". Empty without one.
  std::string_view moved() const;
};

struct Accuracy {
  // Only scored rows count.
  explicit Accuracy(std::span<const Comparison> rows);

  std::size_t points = 0;
  double median_error = 0;
  double p90_error = 0;
  double worst_error = 0;
  double bias = 0;  // the median, with its sign

  // Pairs of rows of one program on different designs, whose measured times clearly differ.
  std::size_t pairs = 0;
  std::size_t pairs_in_order = 0;

  // The points that have an interval, those whose measurement lies in it, and those beyond the calibration.
  std::size_t intervals = 0;
  std::size_t covered = 0;
  std::size_t outside = 0;
};

struct Validation {
  struct Part {
    Case asked;
    Accuracy accuracy;
    std::vector<std::string> failures;  // besides those of its rows
  };

  std::vector<Part> cases;
  std::vector<Comparison> rows;
  std::vector<std::string> warnings;

  // Of cases and of rows, each with its name.
  std::vector<std::string> failures() const;
};

struct ValidationOptions {
  Scenario scenario;  // without a platform or a workload
  JobSize job;
  std::optional<double> row_limit;  // for rows without their own
  std::function<void(std::size_t done, std::size_t all)> on_progress = [](std::size_t, std::size_t) {};
};

Validation validate(const std::vector<Case>& cases, const ValidationOptions& options);

// Takes the rows of an earlier `validate --json` for a baseline.
void add_baseline(Validation& validation, const std::filesystem::path& file);

// Why a row fails; empty if it does not.
std::string failure_of(const Comparison& comparison);

extern const Schema case_schema;

}  // namespace forerun::fit
