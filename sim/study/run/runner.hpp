// Checks and runs the simulations of a study's rows, each in its own process.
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
  Share rank;  // this process's rank among those that run the same command
  std::function<void(std::string_view activity, std::size_t done, std::size_t total)> on_progress =
      [](std::string_view, std::size_t, std::size_t) {};
};

class Runner {
 public:
  Runner(const Study& study, Designs& designs, bool fills_machine, RunnerOptions options);

  // Gives each planned row its fingerprints, or the reason why it cannot run. Throws InputError for an error
  // that is not specific to one design.
  void check(std::span<Row> rows);

  // Returns the full error message of the first row that `check` found invalid.
  const std::string& first_conflict() const { return first_conflict_; }

  // Returns the number of distinct simulations that the planned rows need.
  std::size_t count_simulations(std::span<const Row> rows) const { return tasks_of(rows).size(); }

  // Runs the simulations of one shard that the store lacks. Returns true if the store then has the
  // simulations of all shards.
  bool run(std::span<const Row> rows, const Store& store, Share shard = {});

  // Returns one prediction per seed. `run` must be called first.
  std::vector<Prediction> predictions(const std::string& fingerprint, const Store& store) const;

  // Returns the inputs of one application as YAML, including the defaults that are used.
  std::string resolved(const Point& point, std::size_t application);

  std::size_t simulated() const { return simulated_; }
  std::size_t needed() const { return needed_.size(); }

  // After this call, each application runs only once: alone on the machine, and with the first seed.
  void run_once() {
    fill_modes_ = {false};
    seeds_.resize(1);
  }

  // After this call, the runner reports this overall progress instead of the progress of each batch.
  void report_progress_as(std::string_view activity, std::size_t done, std::size_t total);

 private:
  struct Task {
    const Row* row;
    std::size_t application;
    bool fills_machine;
    std::uint64_t seed;
    const std::string* fingerprint;
    std::string key;
  };

  void report_progress(std::string_view activity, std::size_t done, std::size_t total) const;
  std::vector<Task> tasks_of(std::span<const Row> rows) const;
  Scenario scenario_of(const Point& point, std::size_t application, bool fills_machine);
  void read_traces(const Scenario& scenario);
  std::optional<Prediction> find_result(const std::string& key, const Store& store) const;

  const Study& study_;
  Designs& designs_;
  std::vector<bool> fill_modes_;  // false for a run alone, and true for a run with the machine full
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
