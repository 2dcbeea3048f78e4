#include "analysis/self_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/io/staging_folder.hpp"
#include "core/text.hpp"
#include "scale/learn.hpp"

namespace forerun::analysis {
namespace {

struct TemporaryModel {
  explicit TemporaryModel(scale::Model& model) { write_file(path, scale::write(model.draft).text); }

  const StagingFolder folder{std::filesystem::temp_directory_path() / "model.yaml"};
  const std::filesystem::path path = folder.path() / "model.yaml";
};

Scenario scenario_of(const scale::Run& run, const std::string& platform) {
  Scenario scenario{.platform = platform, .workload = run.name};
  scenario.overrides.push_back({"workload.ranks", Node::scalar(std::to_string(run.ranks()))});
  for (const auto& [name, value] : run.params)
    scenario.overrides.push_back({"workload.params." + name, Node::scalar(fmt::format("{}", value))});
  return scenario;
}

// Returns why the action failed, or nothing.
std::string failure_of(const auto& action) {
  try {
    action();
    return {};
  } catch (const InputError& error) {
    return error.cause();
  } catch (const ProgramFailure& failure) {
    return failure.what();
  }
}

// Finds the imbalance by the secant method, and updates the metric of the time.
double fit_imbalance(Scenario model, int ranks, Metric& time, double tolerance) {
  constexpr int max_tries = 5;
  const std::string key = std::string("workload.params.") + scale::imbalance_param;
  model.overrides.push_back({key, {}});
  double imbalance = 0;
  double slope = time.b;
  for (int tries = 0; tries < max_tries && std::abs(time.difference) > tolerance && slope > 0; ++tries) {
    const double next = std::clamp(imbalance + (time.a - time.b) / slope, -0.95, std::max(ranks - 1.0, 1.0));
    model.overrides.back().value = Node::scalar(fmt::format("{}", next));
    const double seconds = compared_time(model, ranks).value();
    if (seconds == time.b) break;
    slope = (seconds - time.b) / (next - std::exchange(imbalance, next));
    time = metric_of(time.name, time.title, time.kind, time.a, seconds);
  }
  return imbalance;
}

bool decides_prediction(const Metric& metric) {
  return metric.name == "messages" || metric.name == "bytes_sent" || metric.name == "time_s";
}

// The correction for shared cores leaves an error of about 5% for each doubling of the ranks on a core.
double width_of_core_sharing(const scale::Run& run) {
  const auto setting = [&](const char* key) {
    return run.settings.contains(key) ? parse_number(run.settings.at(key)) : std::nullopt;
  };
  const auto ranks = setting("recorded_on.ranks_per_node");
  const auto cores = setting("recorded_on.cpu.cores");
  return ranks && cores ? 0.05 * std::max(std::log2(*ranks / *cores), 0.0) : 0;
}

// The widths are logarithms. A metric's errors on the model's own traces and on the largest count, and so
// does the disagreement among its laws. A program that defied the model in one metric is not trusted in the
// others either. No model by site is taken to be exact.
std::map<std::string, double> estimate_errors(const Contrast& comparison, const scale::Model& model,
                                              const Reproduction& reproduction, double width_of_times) {
  const auto width_of = [](const Metric& metric) {
    return std::abs(std::log1p(std::max(metric.difference, -0.99)));
  };
  double worst = 0;
  for (const Metric& metric : comparison.metrics)
    worst = std::max(worst, decides_prediction(metric) ? width_of(metric) : 0);
  std::map<std::string, double> errors;
  for (const Metric& metric : comparison.metrics) {
    const double doubt = model.doubts.contains(metric.name) ? model.doubts.at(metric.name) : 0;
    const double width = model.is_by_site ? std::hypot(std::hypot(width_of(metric), doubt), worst / 2, 0.05)
                                          : SelfCheck::doublings * width_of(metric);
    const double misfit = reproduction.errors.contains(metric.name) ? reproduction.errors.at(metric.name) : 0;
    errors[metric.name] = std::expm1(
        std::hypot(width, std::log1p(misfit), metric.kind == Metric::Kind::seconds ? width_of_times : 0));
  }
  return errors;
}

}  // namespace

Reproduction reproduce(scale::Model& model, const scale::Runs& runs, const std::string& platform) {
  Reproduction result;
  const TemporaryModel file(model);
  for (const scale::Run& run : runs) {
    double& imbalance = result.imbalances.emplace_back();
    double& byte_ratio = result.byte_ratios.emplace_back(1);
    const auto failure = failure_of([&] {
      Scenario scenario = scenario_of(run, platform);
      Contrast comparison = compare_workloads(scenario, file.path);
      if (const Metric* bytes = comparison.find("bytes_sent")) byte_ratio = 1 / (1 + bytes->difference);
      scenario.workload = file.path;
      imbalance = fit_imbalance(scenario, run.ranks(), comparison.metrics.back(),
                                Reproduction::tolerance / (model.is_by_site ? 4 : 1));
      for (const Metric& metric : comparison.metrics)
        result.errors[metric.name] = std::max(result.errors[metric.name], std::abs(metric.difference));
    });
    if (!failure.empty())
      result.failure = fmt::format("on {}, {}", format_count(run.ranks(), "rank"), failure);
  }
  model.set_imbalance(result.imbalances);
  return result;
}

SelfCheck check_on_largest(const scale::Model& model, const Reproduction& reproduction, scale::Runs runs,
                           scale::SymbolTable& symbols, const std::string& platform) {
  const Scenario reference = scenario_of(runs.back(), platform);
  const double width_of_times = width_of_core_sharing(runs.back());
  const auto largest = runs.back().size();
  while (runs.back().size() == largest) runs.pop_back();
  SelfCheck check{runs.back().ranks(), largest.first};
  check.failure = failure_of([&] {
    std::string obstacle;
    auto smaller = model.is_by_site ? std::nullopt : scale::learn_rules(runs, symbols, false, obstacle);
    if (!smaller) smaller = scale::learn_sites(runs, symbols, false);
    if (smaller->is_by_site == model.is_by_site) smaller->set_imbalance(reproduction.imbalances);
    check.comparison = compare_workloads(reference, TemporaryModel(*smaller).path);
    check.errors = estimate_errors(check.comparison, model, reproduction, 0);
    check.needs_larger_traces = !check.has_passed();
    check.error_of_core_sharing = std::expm1(width_of_times);
    check.errors = estimate_errors(check.comparison, model, reproduction, width_of_times);
  });
  return check;
}

const Metric& SelfCheck::least_certain() const {
  return *std::ranges::max_element(comparison.metrics, {}, [&](const Metric& metric) {
    return decides_prediction(metric) ? errors.at(metric.name) : -1;
  });
}

bool SelfCheck::has_passed() const {
  return failure.empty() && errors.at(least_certain().name) <= max_error;
}

std::optional<double> SelfCheck::trusted_ranks() const {
  constexpr double rounding = 2e-3;
  const double error = errors.at(least_certain().name);
  if (error < rounding) return std::nullopt;
  return ranks * std::pow(2, std::min(40.0, doublings * std::log1p(max_error) / std::log1p(error)));
}

// Square numbers of ranks stay square.
std::vector<int> SelfCheck::next_sizes() const {
  if (!needs_larger_traces) return {};
  return is_square(ranks) && is_square(from_ranks) ? std::vector{4 * ranks}
                                                   : std::vector{2 * ranks, 4 * ranks};
}

// A check that could not run allows a factor of 2.
scale::KeyValues SelfCheck::stored(const scale::Model& model, bool is_anonymous) const {
  std::string verdict = failure.empty() ? "passed" : "it could not run";
  if (failure.empty() && !has_passed()) {
    const Metric& metric = least_certain();
    verdict = fmt::format("it may be {:.0f}% off{} at {}", 100 * errors.at(metric.name),
                          is_anonymous ? "" : " in " + lower_case(metric.title),
                          format_count(interval_ranks(), "rank"));
  }
  scale::KeyValues keys{{"self_check", verdict}};
  if (const double error = failure.empty() ? errors.at("time_s") : 1; error >= 1e-3)
    keys.emplace_back("scaling_error",
                      fmt::format("{:.4g}^({} / {}) - 1", 1 + error, model.doublings(ranks), doublings));
  return keys;
}

}  // namespace forerun::analysis
