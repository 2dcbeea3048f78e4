// One design of a study and what became of it, as plain data.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "result/result.hpp"

namespace forerun::study {

enum class Status : std::uint8_t {
  // The design ran.
  ok,
  reference,
  over_budget,
  over_power_cap,
  below_minimum,
  // It did not.
  planned,
  invalid,
  does_not_fit,
  failed,
  time_limit,
  memory_limit,
};

// "over budget"
std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

// What a study keeps of one simulation.
struct Prediction {
  Status status = Status::ok;
  std::string reason;
  double limit = 0;  // the time or memory that did not suffice

  Seconds time;
  Breakdown breakdown;
  std::string limited_by;
  std::string cause;  // the same in words
  int ranks = 0;
  Usage nodes;
  Bytes host_memory;
  Bytes gpu_memory;
  std::vector<JobResult> jobs;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::optional<Interval> interval;
  bool is_calibrated = false;
  std::vector<std::string> recipes;
  std::map<std::string, double> data_figures;  // on epochs and bytes read, by their columns' names
  std::vector<InsensitiveTime> insensitive_times;
};

// One application on one design.
struct Performance {
  std::array<std::string, 2> fingerprints;  // alone, and with the machine full

  Prediction mean;             // times are means over the seeds, and the rest is the first seed's
  std::vector<Seconds> times;  // for each seed
  double work = 1;
  Joules energy;

  // With the machine full of copies; empty unless a score asks for it.
  int copies = 0;
  std::vector<Seconds> times_when_full;
  std::string cause_when_full;

  double speedup = 0;
  double improvement = 0;  // in speed, or in throughput where the score goes by that

  // For one seed, or for the mean.
  Seconds time(std::optional<std::size_t> seed) const;
  double throughput(std::optional<std::size_t> seed) const;  // work in a second
};

// Where a design lies in the study.
struct Point {
  std::vector<std::size_t> steps;  // on each axis
  bool is_reference = false;       // that one lies on none
  std::vector<Override> changes;   // on top of all else
};

using Entries = std::vector<std::pair<std::string, double>>;

struct Row {
  Point point;
  Entries costs;
  std::optional<double> cost;
  std::optional<Watts> power;
  std::map<std::string, double> figures;  // those that the scores name

  Status status = Status::planned;
  std::string reason;
  std::vector<Performance> applications;

  // Of the whole mix, each application counted as often as its weight.
  Seconds time;
  Seconds time_of_first_seed;
  std::optional<double> spread;  // coefficient of variation over the seeds
  Breakdown breakdown;
  Joules energy;

  std::optional<double> score;
  double score_error = 0;  // the standard error over the seeds
  bool is_on_front = false;

  // At the ends of the applications' intervals; empty if none has one.
  std::optional<Interval> interval;
  double lowest_score = 0;
  double highest_score = 0;
  bool is_calibrated = false;  // for some application

  bool has_run() const { return status < Status::planned; }
};

}  // namespace forerun::study
