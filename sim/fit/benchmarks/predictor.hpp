// Predicts measurements: a benchmark by the shipped workload of its pattern, and a whole run by its own.
#pragma once

#include <functional>
#include <span>

#include "engine/simulate.hpp"
#include "fit/measurement.hpp"
#include "traces/recordings.hpp"

namespace forerun::fit {

bool is_benchmark(const std::string& name);

// The ending of an MPI benchmark's name that says where the buffers of its first and its last rank lie.
std::string_view buffer_suffix(bool is_first_on_gpu, bool is_last_on_gpu);

std::optional<CollectiveKind> collective_of(const Measurement& row);

struct Estimate {
  std::optional<Seconds> time;
  std::string failure;               // why there is none
  std::optional<Interval> interval;  // on a calibrated platform
  bool is_outside = false;           // of what that was measured on
};

class Predictor {
 public:
  // Of the scenario, the workload is left empty.
  explicit Predictor(Scenario base) : base_(std::move(base)) {}

  // In child processes. `changes` come after the scenario's own, and before a row's.
  std::vector<Estimate> operator()(std::span<const Measurement* const> rows,
                                   const std::vector<Override>& changes = {});

  std::function<void(std::size_t done, std::size_t all)> on_progress = [](std::size_t, std::size_t) {};

 private:
  Scenario base_;
  traces::Recordings recordings_;
};

}  // namespace forerun::fit
