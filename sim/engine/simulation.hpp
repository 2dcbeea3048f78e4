// A scenario that has been read and checked, and that can run once. analysis/predict.hpp turns it into a
// Result.
#pragma once

#include <deque>
#include <memory>

#include "engine/scheduler.hpp"
#include "engine/simulate.hpp"

namespace forerun::engine {

class Simulation {
 public:
  // Throws InputError, or ProgramFailure if the workload does not fit in the platform's memory.
  Simulation(Scenario description, traces::Recordings& traces, Listener observer = {},
             const SchedulerFactory& make_scheduler = make_reservation_scheduler);

  // A digest of everything that determines the result, except the seed: the resolved inputs, every file that
  // was read for them, and the version of forerun.
  std::string fingerprint() const;

  // The platform and the workload after `extends` and overrides, with the defaults that were used.
  Node resolved() const;

  // The warnings that are known before the run starts.
  std::vector<std::string> input_warnings() const;

  std::string workload_name() const { return workload_.find("name")->text; }
  // Whether the workload has several jobs, or several copies of a job.
  bool is_shared() const {
    return workload_.find("jobs") != nullptr || jobs.front().workload().copies() != 1;
  }

  // Hands each job to the scheduler at its submission time, once `run` is called.
  void submit_jobs();
  // Runs until nothing more can happen. Throws ProgramFailure for a deadlock.
  void run();
  // The fraction of the work that the listener has been told is done.
  double progress() const { return progress_; }

  const Scenario scenario;
  traces::Recordings& recordings;
  Listener listener;
  const std::size_t first_input;  // The position of this scenario's first file in `inputs_read()`.
  const Platform platform;
  model::Machine machine;
  std::deque<Job> jobs;

 private:
  Node workload_;
  std::unique_ptr<Scheduler> scheduler_;
  double progress_ = 0;
};

}  // namespace forerun::engine
