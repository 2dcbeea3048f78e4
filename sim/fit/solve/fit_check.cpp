#include "fit/solve/fit_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "model/gpu/gpu_benchmarks.hpp"
#include "model/storage/file_benchmarks.hpp"

namespace forerun::fit {
namespace {

// A fit fails if a tenth of its rows are off by this factor, or if its own interval is that wide.
constexpr double worst_factor = 10;

double error_factor(const Comparison& comparison) {
  return std::exp(std::abs(std::log1p(comparison.error())));
}

std::string likely_cause(const Comparison& worst) {
  const auto* files = model::file_benchmark_of(worst.row);
  const bool is_too_slow = worst.error() > 0;
  if (files != nullptr && is_too_slow && files->has(model::FileBenchmark::Trait::cached))
    return "the platform turns storage.client.cache off, or makes it smaller than the file";
  if (files != nullptr && is_too_slow && !files->writes() && files->kind == model::FileBenchmark::Kind::calls)
    return "a cache served the measured reads, which would make them posix.read_cached";
  if (!is_too_slow) return "the measurement was disturbed, or its time or size is in another unit";
  return fmt::format(
      "the platform's {} is slower than the measured machine's, or the row's time or size is in another unit",
      files != nullptr                      ? "storage"
      : model::is_cuda_benchmark(worst.row) ? "GPU"
                                            : "network or memory");
}

bool has_useless_interval(const Calibration& calibration) {
  const Node* errors = calibration.settings.find("calibration.error");
  return errors != nullptr && std::ranges::any_of(errors->children, [](const Node& error) {
           return !(1 + parse_number(error.text).value_or(HUGE_VAL) <= worst_factor);
         });
}

}  // namespace

void require_plausible_fit(const Calibration& calibration) {
  constexpr std::size_t max_named = 3;
  auto rows = calibration.rows;
  std::ranges::stable_sort(rows, std::greater(), error_factor);
  const auto outliers = std::ranges::count_if(
      rows, [](const Comparison& comparison) { return error_factor(comparison) > worst_factor; });
  if (10 * outliers < std::ssize(rows) && !has_useless_interval(calibration)) return;
  std::string message = "the fit does not reproduce its own measurements, so nothing is written";
  for (const auto& comparison : std::span(rows).first(std::min(rows.size(), max_named)))
    message += fmt::format("\n  {} ({}): measured {}, fitted {}", comparison.row.name(),
                           to_string(comparison.row.where), to_string(comparison.row.time),
                           to_string(comparison.estimate.time.value()));
  throw ProgramFailure(message + "\n  likely cause: " + likely_cause(rows.front()));
}

}  // namespace forerun::fit
