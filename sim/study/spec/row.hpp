// One design of a study and its results, as plain data.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "result/result.hpp"

namespace forerun::study {

enum class Status : std::uint8_t {
  // With these statuses, the design ran.
  ok,
  reference,
  over_budget,
  over_power_cap,
  below_minimum,
  // With these statuses, the design did not run.
  planned,
  invalid,
  does_not_fit,
  failed,
  time_limit,
  memory_limit,
};

// Returns the name of a status, such as "over budget".
std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

// The results that a study stores for one simulation.
struct Prediction {
  Status status = Status::ok;
  std::string reason;
  double limit = 0;  // the time or memory limit that was exceeded

  Seconds time;
  Breakdown breakdown;
  std::string limited_by;
  std::string cause;  // the bottleneck `limited_by`, in words
  int ranks = 0;
  Usage nodes;
  Bytes host_memory;
  Bytes gpu_memory;
  std::vector<JobResult> jobs;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::vector<std::string> omissions;  // the effects that the notes say are not modelled
  std::optional<Interval> interval;
  bool is_calibrated = false;
  std::vector<std::string> recipes;
  std::string layout;                          // of a transformer, in words
  std::map<std::string, double> data_metrics;  // epoch and read statistics, keyed by column name
  std::vector<InsensitiveTime> insensitive_times;

  // The time that the burst buffer needs after the run.
  Seconds buffer_drain() const {
    const auto drain = data_metrics.find("buffer_drain_s");
    return Seconds(drain == data_metrics.end() ? 0 : drain->second);
  }
  // The work of a transformer that runs alone is the tokens that it trains on.
  std::optional<double> own_work() const {
    const auto tokens = data_metrics.find("tokens");
    return tokens != data_metrics.end() && jobs.size() <= 1 ? std::optional(tokens->second) : std::nullopt;
  }
};

// The results of one application on one design.
struct ApplicationResult {
  std::array<std::string, 2> fingerprints;  // for the run alone, and for the run with the machine full

  Prediction mean;  // Times are means over the seeds, and the other fields are from the first seed.
  std::vector<Seconds> times;  // one per seed
  double work = 1;
  Joules energy;

  // These fields describe the machine filled with copies of the application. They are empty unless a score
  // needs them.
  int copies = 0;
  std::vector<Seconds> times_when_full;
  std::string cause_when_full;

  double speedup = 0;
  double improvement = 0;  // the speedup, or the throughput gain if the score uses throughput

  // These functions return the value for one seed, or the mean if `seed` is empty.
  Seconds time(std::optional<std::size_t> seed) const;
  double throughput(std::optional<std::size_t> seed) const;  // work per second
};

// The position of a design in the study.
struct Point {
  std::vector<std::size_t> steps;  // the index on each axis
  bool is_reference = false;       // The reference lies on no axis.
  std::vector<Override> changes;   // applied after all other overrides
};

using Entries = std::vector<std::pair<std::string, double>>;

struct Row {
  Point point;
  Entries costs;
  std::optional<double> cost;
  std::optional<Watts> power;
  std::map<std::string, double> input_values;  // the input values that the scores use

  Status status = Status::planned;
  std::string reason;
  std::vector<ApplicationResult> applications;

  // These totals cover the whole mix, with each application multiplied by its weight.
  Seconds time;
  Seconds time_of_first_seed;
  std::optional<double> spread;  // coefficient of variation over the seeds
  Breakdown breakdown;
  Joules energy;

  std::optional<double> score;
  double score_error = 0;  // the standard error over the seeds
  bool is_on_front = false;

  // The total time with every application at the ends of its interval. It is empty if no application has an
  // interval.
  std::optional<Interval> interval;
  double lowest_score = 0;
  double highest_score = 0;
  bool is_calibrated = false;  // true if any application is calibrated

  bool has_run() const { return status < Status::planned; }
};

}  // namespace forerun::study
