// A scenario that has been read, checked and placed, and can be run once.
#pragma once

#include <deque>
#include <string>

#include "engine/simulate.hpp"
#include "engine/job.hpp"

namespace forerun {

class Simulation {
 public:
  // Throws InputError, or ProgramFailure if the workload does not fit in memory.
  Simulation(const Scenario& scenario, Recordings& recordings, Listener listener = {});

  // But for the seed, it differs wherever the result may: it covers the resolved inputs, every file that was
  // read for them, and the program.
  std::string fingerprint() const;

  const Platform& platform() const { return platform_; }
  Tenant& first_job() { return tenants_.front(); }

  // The platform and the workload after `extends` and overrides, with the defaults that were used.
  Node resolved() const;

  Result run();

 private:
  void place_tenants();
  void queue_tenants();
  void run_fabric();
  std::vector<std::string> run_in_copies(std::size_t count, const std::function<void(std::size_t)>& begin,
                                         const std::function<std::string()>& report);
  std::vector<Seconds> times_in_copies(std::size_t count, const std::function<void(std::size_t)>& begin);
  void settle_window_in_copies();
  Result run_again_with(const EpochWindow& window);
  std::optional<Interval> compute_bounds();

  Scenario scenario_;
  Recordings& recordings_;
  Listener listener_;
  std::size_t first_input_;  // among the files that the process has read
  Platform platform_;
  Machine machine_;
  Node workload_;
  std::deque<Tenant> tenants_;
  std::vector<std::string> early_warnings_;
  Footprint footprint_;
  double progress_ = 0;
};

}  // namespace forerun
