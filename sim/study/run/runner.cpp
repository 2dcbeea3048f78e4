#include "study/run/runner.hpp"

#include <algorithm>
#include <thread>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/digest.hpp"
#include "engine/simulation.hpp"
#include "study/rank/measure.hpp"
#include "study/run/trial.hpp"
#include "workload/jobs.hpp"

namespace forerun::study {
namespace {

std::string key_of(const std::string& fingerprint, std::uint64_t seed) {
  return Digest().add(fingerprint).add(std::to_string(seed)).hex();
}

}  // namespace

Runner::Runner(const Study& study, Designs& designs, bool fills_machine, RunnerOptions options)
    : study_(study),
      designs_(designs),
      fill_modes_{false},
      seeds_(study.seeds),
      options_(std::move(options)) {
  if (fills_machine) fill_modes_.push_back(true);
}

void Runner::report_progress_as(std::string_view activity, std::size_t done, std::size_t total) {
  overall_progress_ = [=, this] { options_.on_progress(activity, done, total); };
}

void Runner::report_progress(std::string_view activity, std::size_t done, std::size_t total) const {
  if (overall_progress_) return overall_progress_();
  options_.on_progress(activity, done, total);
}

Scenario Runner::scenario_of(const Point& point, std::size_t application, bool fills_machine) {
  auto scenario = designs_.scenario(point, application);
  if (fills_machine)
    scenario.overrides.push_back({"workload.copies", Node::scalar("fill", study_.scores.front().where)});
  return scenario;
}

// Traces are read in the parent, so that all child processes inherit them.
void Runner::read_traces(const Scenario& scenario) {
  auto choice = scenario.workload;
  for (const auto& [path, value] : scenario.overrides) {
    if (path.ends_with(".trace") || path.ends_with(".workload")) choice += "\n" + label_of(value);
  }
  if (!workloads_read_.insert(choice).second) return;
  for (const auto& job : workload::jobs_of(workload::load_workload(scenario.workload, scenario.overrides))) {
    if (const Node* trace = job.find("trace")) recordings_.digest(*trace, workload::read_options(job));
  }
}

void Runner::check(std::span<Row> rows) {
  // Children end in any order, so errors are sorted by row to keep the report deterministic.
  std::map<std::tuple<Row*, std::size_t, bool>, Prediction> faults;
  std::map<const Row*, std::string> input_errors;
  const ChildLimits limits{.memory = study_.limits.memory};
  ProcessPool pool(options_.processes, limits);
  for (auto& row : rows) {
    if (!input_errors.empty()) break;
    report_progress("checked", &row - rows.data(), rows.size());
    for (std::size_t application = 0; application < row.applications.size(); ++application) {
      for (const bool fills : fill_modes_) {
        auto scenario = scenario_of(row.point, application, fills);
        scenario.seed = seeds_.front();
        read_traces(scenario);
        pool.start([&] { return check_trial(scenario, recordings_); },
                   [&, &row = row, application, fills](const ChildResult& end) {
                     auto& [alone, full] = row.applications[application].fingerprints;
                     if (end.cause == ChildResult::Cause::failed) {
                       input_errors.emplace(&row, end.text);
                     } else if (const auto fault = read_fault(end, limits)) {
                       faults.emplace(std::tuple(&row, application, fills), *fault);
                     } else {
                       (fills ? full : alone) = end.text;
                     }
                   });
      }
    }
  }
  pool.finish();
  if (!input_errors.empty()) {
    const auto& [row, message] = *input_errors.begin();
    throw InputError::relayed(
        study_.axes.empty() ? message : message + "\n  in the design: " + name_of(study_, row->point));
  }
  for (const auto& [place, fault] : faults) {
    Row& row = *std::get<Row*>(place);
    if (row.status != Status::planned) continue;
    mark_failed(row, fault, study_, std::get<std::size_t>(place));
    if (first_conflict_.empty()) first_conflict_ = fault.cause;
  }
}

std::vector<Runner::Task> Runner::tasks_of(std::span<const Row> rows) const {
  std::vector<Task> tasks;
  std::set<std::string> keys;  // Designs that differ only in price share their simulations.
  for (const auto& row : rows) {
    for (std::size_t application = 0; application < row.applications.size() && row.status == Status::planned;
         ++application) {
      for (const bool fills : fill_modes_) {
        const auto& fingerprint = row.applications[application].fingerprints[fills ? 1 : 0];
        for (const auto seed : seeds_) {
          auto key = key_of(fingerprint, seed);
          if (keys.insert(key).second)
            tasks.push_back({&row, application, fills, seed, &fingerprint, std::move(key)});
        }
      }
    }
  }
  return tasks;
}

std::optional<Prediction> Runner::find_result(const std::string& key, const Store& store) const {
  if (crashes_.contains(key)) return crashes_.at(key);
  const auto stored = store.find(key);
  return stored && still_holds(*stored, study_.limits) ? stored : std::nullopt;
}

bool Runner::run(std::span<const Row> rows, const Store& store, Share shard) {
  const auto tasks = tasks_of(rows);
  const auto is_missing = [&](const Task& task) { return !find_result(task.key, store); };
  std::vector<const Task*> waiting;
  for (std::size_t i = shard.index; i < tasks.size(); i += shard.count) {
    needed_.insert(tasks[i].key);
    if (is_missing(tasks[i])) waiting.push_back(&tasks[i]);
  }
  // Each rank starts at a different task, so that ranks rarely duplicate work even where file locks do not
  // work.
  std::rotate(waiting.begin(),
              waiting.begin() + std::ssize(waiting) * options_.rank.index / options_.rank.count,
              waiting.end());

  const auto total = waiting.size();
  std::size_t done = 0;
  ProcessPool pool(options_.processes, study_.limits);
  pool.on_wait = [&] { report_progress("simulated", done, total); };
  const auto try_start = [&](const Task* task) {
    pool.wait_for_slot();
    if (!store.claim(task->key)) return false;
    if (!is_missing(*task)) {
      store.release(task->key);
      ++done;
      return true;
    }
    auto scenario = scenario_of(task->row->point, task->application, task->fills_machine);
    scenario.seed = task->seed;
    pool.start([&] { return run_trial(scenario, recordings_, *task->fingerprint); },
               [&, task](const ChildResult& end) {
                 const auto prediction = read_run(end, study_.limits);
                 if (is_final(end, study_.limits)) {
                   store.keep(task->key, prediction);
                 } else {
                   crashes_[task->key] = prediction;
                 }
                 store.release(task->key);
                 ++simulated_;
                 ++done;
               });
    return true;
  };
  // When another process releases a task, either its result is in the store or this process runs the task.
  while (true) {
    std::erase_if(waiting, try_start);
    pool.finish();
    if (waiting.empty()) break;
    pool.on_wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return shard.count == 1 || std::ranges::none_of(tasks, is_missing);
}

std::vector<Prediction> Runner::predictions(const std::string& fingerprint, const Store& store) const {
  std::vector<Prediction> results;
  results.reserve(seeds_.size());
  for (const auto seed : seeds_) {
    results.push_back(find_result(key_of(fingerprint, seed), store)
                          .value_or(Prediction{Status::failed, "its result was removed from the folder"}));
  }
  return results;
}

std::string Runner::resolved(const Point& point, std::size_t application) {
  std::string yaml;
  ProcessPool child(1);
  child.start(
      [&] {
        return to_yaml(engine::Simulation(designs_.scenario(point, application), recordings_).resolved());
      },
      [&](const ChildResult& end) {
        if (end.cause != ChildResult::Cause::returned) throw InputError::relayed(end.text);
        yaml = end.text;
      });
  child.finish();
  return yaml;
}

}  // namespace forerun::study
