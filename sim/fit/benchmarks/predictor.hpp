// Predicts measurements. A benchmark is simulated with the shipped workload for its pattern, and a whole run
// with the workload that its row names. The row of a transformer times one of its steps.
#pragma once

#include <functional>
#include <span>

#include "engine/simulate.hpp"
#include "result/measurement.hpp"
#include "traces/recordings.hpp"

namespace forerun::fit {

bool is_benchmark(const std::string& name);

// Returns the suffix of an MPI benchmark's name that says whether the buffers of the first and the last rank
// are on the host or on the GPU.
std::string_view buffer_suffix(bool is_first_on_gpu, bool is_last_on_gpu);

std::optional<CollectiveKind> collective_of(const Measurement& row);

struct Estimate {
  std::optional<Seconds> time;
  std::string failure;               // the reason why `time` is empty
  std::optional<Interval> interval;  // set only on a calibrated platform
  bool is_outside = false;           // whether the run is outside the calibrated range
};

class Predictor {
 public:
  // The scenario's workload is left empty.
  explicit Predictor(Scenario base) : base_(std::move(base)) {}

  // Simulates the rows in child processes. `changes` are applied after the scenario's overrides and before a
  // row's settings.
  std::vector<Estimate> operator()(std::span<const Measurement* const> rows,
                                   const std::vector<Override>& changes = {});

  std::function<void(std::size_t done, std::size_t total)> on_progress = [](std::size_t, std::size_t) {};

 private:
  std::vector<Estimate> simulate(std::span<const Measurement* const> rows, const Scenario& scenario);

  Scenario base_;
  traces::Recordings recordings_;
};

}  // namespace forerun::fit
