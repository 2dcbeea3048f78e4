// Fits the iteration count of a loop.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scale/rules/scaling_model.hpp"

namespace forerun::scale {
namespace {

// Returns the candidate terms, the likeliest first.
std::vector<std::string> count_terms(const TraceSet& trace_set, int preferred_axis) {
  std::vector<std::string> sizes{"ranks"};
  for (int axis = 0; axis < trace_set.grid.axes() && trace_set.grid.axes() > 1; ++axis)
    sizes.insert(axis == preferred_axis ? sizes.begin() : sizes.end(), trace_set.grid.extent(axis));
  for (const auto& [name, value] : trace_set.runs.back().params)
    sizes.insert(sizes.end(), {name, name + " / ranks"});
  std::vector<std::string> terms;
  for (const char* pattern :
       {"{}", "ceil(log2({}))", "floor(log2({}))", "ceil(log2({}) / 2)", "floor(log2({}) / 2)",
        "ceil(log2({}) / 3)", "floor(log2({}) / 3)", "ceil(sqrt({}))", "1 / {}"}) {
    for (const auto& size : sizes) terms.push_back(fmt::format(fmt::runtime(pattern), size));
  }
  return terms;
}

bool is_whole(double value) {
  return std::abs(value - std::round(value)) < 1e-9;
}

// Returns the simplest linear model that reproduces all samples, or an empty string if there is none.
std::string exact_count_model(const std::vector<Sample>& samples, const StepContext& context,
                              bool peer_distance_doubles, Evaluator& evaluator) {
  std::string best;
  double min_cost = 1e9;
  for (const auto& term : count_terms(evaluator.trace_set(), context.axis)) {
    std::map<double, double> counts;
    const bool is_function = std::ranges::all_of(samples, [&](const Sample& sample) {
      evaluator.move_to(sample.point);
      return counts.try_emplace(evaluator[term](), sample.value).first->second == sample.value;
    });
    if (!is_function || counts.size() < 2) continue;
    const auto [low, high] = std::pair(*counts.begin(), *counts.rbegin());
    const double slope = (high.second - low.second) / (high.first - low.first);
    const double constant = std::round((high.second - slope * high.first) * 1e6) / 1e6;
    const auto is_on_line = [&](const auto& point) {
      return std::abs(constant + slope * point.first - point.second) < 1e-5;
    };
    // Any line fits two points, so with only two the coefficients must be small and simple, or the constant
    // 0.
    const bool is_checked =
        counts.size() > 2 || (is_whole(2 * slope) && slope <= 2 && std::abs(constant) <= 2) || constant == 0;
    const double cost = (slope == 1        ? 0
                         : is_whole(slope) ? 1
                                           : 2) +
                        (constant == 0 ? 0 : 0.4) +
                        ((term.find("log2") != std::string::npos) == peer_distance_doubles ? 0 : 2.5) +
                        (term.find("sqrt") != std::string::npos ? 2.5 : 0);
    if (slope <= 0 || !is_checked || cost >= min_cost || !std::ranges::all_of(counts, is_on_line)) continue;
    min_cost = cost;
    best = slope == 1                ? term
           : term.starts_with("1 /") ? number_text(slope) + term.substr(1)
           : is_whole(1 / slope)     ? fmt::format("{} / {}", term, number_text(1 / slope))
                                     : fmt::format("{} * {}", number_text(slope), term);
    if (constant != 0)
      best += fmt::format(" {} {}", constant < 0 ? '-' : '+', number_text(std::abs(constant)));
    if (!is_whole(slope) || term.find(" / ranks") != std::string::npos || term.starts_with("1 /"))
      best = fmt::format("ceil({})", best);
    if (constant + slope < 0) best = fmt::format("max(0, {})", best);
  }
  return best;
}

}  // namespace

// On very few ranks a program may take another code path, so the smallest runs are dropped until a model is
// exact.
std::string fit_count(const std::vector<Sample>& samples, const StepContext& context,
                      bool peer_distance_doubles, Evaluator& evaluator) {
  for (auto kept_samples = samples; !kept_samples.empty();) {
    if (auto model = exact_count_model(kept_samples, context, peer_distance_doubles, evaluator);
        !model.empty())
      return model;
    std::erase_if(kept_samples, [smallest = kept_samples.front().point.run](const Sample& candidate) {
      return candidate.point.run == smallest;
    });
  }
  auto nonzero_samples = samples;
  std::erase_if(nonzero_samples, [](const Sample& sample) { return sample.value == 0; });
  const double rounding = 0.3 / nonzero_samples.back().value;
  return fmt::format("max(1, round({}))",
                     fit_scaling_model(nonzero_samples, {.axis = context.axis}, rounding, evaluator).text);
}

}  // namespace forerun::scale
