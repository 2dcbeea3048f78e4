// Compares predictions with measurements, and checks the errors against limits.
#pragma once

#include "fit/benchmarks/predictor.hpp"
#include "fit/logs/logs.hpp"

namespace forerun::fit {

// A platform, with the measurements that were taken on it.
struct Case {
  std::string name;
  std::string platform;
  std::vector<std::filesystem::path> tables;
  std::string machine;
  std::optional<double> median_limit;
  std::optional<double> p90_limit;
  std::optional<double> min_coverage;
  std::optional<double> worst_limit;
  bool is_from_case_file = false;  // If so, a faulty table fails only this case.
};

// `name` is a YAML file of cases, or empty for the shipped ones.
std::vector<Case> read_cases(const std::string& name);

struct Comparison {
  enum class Status : std::uint8_t { ok, fitted, over_limit, failed };

  enum class Change : std::uint8_t { no_baseline, neither, prediction, measurement, both };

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

  // Returns the error as a fraction of the measured time. The error is positive if the predicted time is too
  // long.
  double error() const { return estimate.time.value() / row.time - 1; }

  // Returns which times have changed since the baseline.
  Change change() const;
};

struct Accuracy {
  // Only scored rows count.
  explicit Accuracy(std::span<const Comparison> rows);

  std::size_t points = 0;
  double median_error = 0;
  double p90_error = 0;
  double worst_error = 0;
  double bias = 0;  // the median of the signed errors

  // These fields count the pairs of rows of one program on different designs whose measured times clearly
  // differ, and those pairs that are predicted in the right order.
  std::size_t pairs = 0;
  std::size_t pairs_in_order = 0;

  // These fields count the points that have an interval, the points whose measurement is in the interval, and
  // the points outside the calibrated range.
  std::size_t intervals = 0;
  std::size_t covered = 0;
  std::size_t outside = 0;
};

struct Validation {
  struct Part {
    Case definition;
    Accuracy accuracy;
    std::vector<std::string> failures;  // not including the failures of single rows
  };

  std::vector<Part> cases;
  std::vector<Comparison> rows;
  std::vector<std::string> warnings;

  // Returns the failures of cases and of rows, each with its name.
  std::vector<std::string> failures() const;
};

struct ValidationOptions {
  Scenario scenario;  // without a platform or a workload
  JobSize job;
  std::optional<double> row_limit;  // for rows without their own limit
  std::function<void(std::size_t done, std::size_t total)> on_progress = [](std::size_t, std::size_t) {};
};

Validation validate(const std::vector<Case>& cases, const ValidationOptions& options);

// Reads the output of an earlier `validate --json` as the baseline.
void add_baseline(Validation& validation, const std::filesystem::path& file);

// Returns the reason why a row fails, or an empty string.
std::string failure_of(const Comparison& comparison);

extern const Schema case_schema;

}  // namespace forerun::fit
