// Checks and runs the simulations behind rows, each in a process of its own.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>

#include "study/run/shards.hpp"
#include "study/run/store.hpp"
#include "study/spec/designs.hpp"
#include "traces/recordings.hpp"

namespace forerun::study {

struct RunnerOptions {
  int processes = 1;
  Share rank;  // among those that run the same command
  std::function<void(std::string_view doing, std::size_t done, std::size_t all)> on_progress =
      [](std::string_view, std::size_t, std::size_t) {};
};

class Runner {
 public:
  Runner(const Study& study, Designs& designs, bool fills_machine, RunnerOptions options);

  // Gives the planned rows their fingerprints, or the reason why they cannot run. Throws InputError for a
  // fault that is not one design's own.
  void check(std::span<Row> rows);

  // The whole message behind the first row that `check` found invalid.
  const std::string& first_conflict() const { return first_conflict_; }

  // How many different simulations the planned rows need.
  std::size_t count_simulations(std::span<const Row> rows) const { return tasks_of(rows).size(); }

  // Runs that share of the simulations which the store lacks. True if none is missing then.
  bool run(std::span<const Row> rows, const Store& store, Share shard = {});

  // One for each seed, after `run`.
  std::vector<Prediction> predictions(const std::string& fingerprint, const Store& store) const;

  // The inputs of one application as YAML, with the defaults that are used.
  std::string resolved(const Point& point, std::size_t application);

  std::size_t simulated() const { return simulated_; }
  std::size_t needed() const { return needed_.size(); }

  // From now on, an application runs once: alone, and with the first seed.
  void run_once() {
    fillings_ = {false};
    seeds_.resize(1);
  }

  // From now on, progress is this and not that of a batch.
  void report_progress_as(std::string_view doing, std::size_t done, std::size_t all);

 private:
  struct Task {
    const Row* row;
    std::size_t application;
    bool fills_machine;
    std::uint64_t seed;
    const std::string* fingerprint;
    std::string key;
  };

  void report_progress(std::string_view doing, std::size_t done, std::size_t all) const;
  std::vector<Task> tasks_of(std::span<const Row> rows) const;
  Scenario scenario_of(const Point& point, std::size_t application, bool fills_machine);
  void read_traces(const Scenario& scenario);
  std::optional<Prediction> known(const std::string& key, const Store& store) const;

  const Study& study_;
  Designs& designs_;
  std::vector<bool> fillings_;  // alone, and perhaps with the machine full
  std::vector<std::uint64_t> seeds_;
  RunnerOptions options_;
  traces::Recordings recordings_;
  std::set<std::string> workloads_read_;
  std::string first_conflict_;
  std::map<std::string, Prediction> crashes_;
  std::set<std::string> needed_;
  std::size_t simulated_ = 0;
  std::function<void()> overall_progress_;
};

}  // namespace forerun::study
