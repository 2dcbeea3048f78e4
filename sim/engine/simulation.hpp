// A scenario that has been read, checked and placed, and can be run once.
#pragma once

#include <deque>
#include <string>

#include "engine/job.hpp"
#include "engine/simulate.hpp"

namespace forerun::engine {

class Simulation {
 public:
  // Throws InputError, or ProgramFailure if the workload does not fit in memory.
  Simulation(const Scenario& scenario, traces::Recordings& recordings, Listener listener = {});

  // But for the seed, it differs wherever the result may: it covers the resolved inputs, every file that was
  // read for them, and the program.
  std::string fingerprint() const;

  const Platform& platform() const { return platform_; }
  Job& first_job() { return jobs_.front(); }

  // The platform and the workload after `extends` and overrides, with the defaults that were used.
  Node resolved() const;

  Result run();

 private:
  void place_jobs();
  void queue_jobs();
  void run_engine();
  std::vector<std::string> run_in_copies(std::size_t count, const std::function<void(std::size_t)>& begin,
                                         const std::function<std::string()>& report);
  std::vector<Seconds> times_in_copies(std::size_t count, const std::function<void(std::size_t)>& begin);
  void settle_window_in_copies();
  Result run_again_with(const EpochWindow& window);
  std::optional<Interval> compute_bounds();

  Scenario scenario_;
  traces::Recordings& recordings_;
  Listener listener_;
  std::size_t first_input_;  // among the files that the process has read
  Platform platform_;
  Machine machine_;
  Node workload_;
  std::deque<Job> jobs_;
  std::vector<std::string> early_warnings_;
  workload::Footprint footprint_;
  double progress_ = 0;
};

}  // namespace forerun::engine
