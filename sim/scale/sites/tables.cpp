#include "scale/sites/tables.hpp"

#include <fmt/core.h>

#include <Eigen/Dense>
#include <algorithm>

#include "core/arithmetic.hpp"
#include "scale/description.hpp"

namespace forerun::scale {

std::vector<double> rank_counts(const Runs& runs) {
  std::vector<double> counts;
  for (const Run& run : runs) counts.push_back(run.ranks());
  return counts;
}

SizeAxis::SizeAxis(std::string variable_name, std::vector<double> sizes_of_runs)
    : variable(std::move(variable_name)), by_run(std::move(sizes_of_runs)) {
  const std::set distinct(by_run.begin(), by_run.end());
  std::vector<double> all(distinct.begin(), distinct.end());
  traced = all.size();
  for (const double ratio : {2, 4, 16, 64, 1024}) all.push_back(*distinct.rbegin() * ratio);
  sizes = Values(all.data(), all.size());
}

Table SizeAxis::extrapolate(const std::vector<double>& values_by_run, Trend trend) const {
  std::vector<Growth::Observation> observations(values_by_run.size());
  for (std::size_t run = 0; run < values_by_run.size(); ++run)
    observations[run] = {by_run[run], values_by_run[run]};
  const Growth growth(observations, trend);
  Table table{.values = sizes, .doubt = growth.doubt(sizes[traced - 1] * checked_ratio)};
  for (double& value : table.values) value = growth.at(value);
  return table;
}

// A point that lies on the curve through its neighbours is left out.
std::string SizeAxis::text(const Values& values) const {
  if (values.max() - values.min() <= 1e-6 * values.max()) return number_text(values[0]);
  std::string list;
  for (std::size_t i = 0, kept = 0; i < sizes.size(); ++i) {
    const bool is_inner = i > 0 && i + 1 < sizes.size();
    if (is_inner &&
        std::abs(interpolate(sizes[i], std::array{sizes[kept], values[kept], sizes[i + 1], values[i + 1]}) -
                 values[i]) <= 1e-6 * values[i])
      continue;
    kept = i;
    list += fmt::format(", {}, {}", number_text(sizes[i]), number_text(values[i]));
  }
  return fmt::format("interpolate({}{})", variable, list);
}

// A parameter is the amount of data unless the number of calls grows with it. It may be the side of a square
// or a cube of data, which the compute shows.
Tables::Tables(const Runs& runs, const CallSites& sites) : runs_(runs), ranks_("ranks", rank_counts(runs)) {
  std::vector<double> calls(runs.size());
  std::vector<double> compute(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const auto& site : sites.sites)
      calls[run] += site.type.role == EventType::Role::local ? 0 : site.uses[run].calls;
    for (const auto& phase : sites.phases) compute[run] += phase.totals[run].weight();
  }
  for (const auto& [name, exponent] : exponents(calls, ranks_)) {
    if (exponent > 0.5) repetitions_.insert(name);
  }
  for (const auto& [name, reference] : runs.back().params) {
    if (repetitions_.contains(name)) roles_.push_back(name + " is taken to be a number of steps.");
    if (local_ || repetitions_.contains(name) || name != constant_param(runs).value_or(name)) continue;
    roles_.push_back(name + " is taken to be the amount of data, which the ranks share.");
    const double dimensions = std::clamp(std::round(exponents(compute, ranks_)[name]), 1.0, 3.0);
    auto sizes = ranks_.by_run;
    for (std::size_t run = 0; run < runs.size(); ++run)
      sizes[run] *= std::pow(reference / runs[run].params.at(name), dimensions);
    local_.emplace("local_size", sizes);
    definition_ = fmt::format("ranks * ({} / {})^{}", reference, name, dimensions);
  }
}

// Fits a power of each parameter that varies, beside a power of the axis. The exponents are 0 if the runs
// cannot tell those effects apart.
std::map<std::string, double> Tables::exponents(const std::vector<double>& by_run,
                                                const SizeAxis& axis) const {
  std::vector<std::string> names;
  for (const auto& [name, reference] : runs_.back().params) {
    if (name != constant_param(runs_)) names.push_back(name);
  }
  Eigen::MatrixXd logarithms = Eigen::MatrixXd::Zero(std::ssize(runs_), std::ssize(names) + 2);
  Eigen::VectorXd values = Eigen::VectorXd::Zero(std::ssize(runs_));
  for (int run = 0; run < std::ssize(runs_); ++run) {
    if (by_run[run] <= 0) continue;
    // Runs of one size show a parameter's effect whatever the law of the size is, and so decide.
    const double weight = std::ranges::count(axis.by_run, axis.by_run[run]) > 1 ? 100 : 1;
    for (int i = 0; i < std::ssize(names); ++i)
      logarithms(run, i) = weight * std::log(runs_[run].params.at(names[i]));
    logarithms.row(run).tail(2) << weight, weight * std::log(axis.by_run[run]);
    values(run) = weight * std::log(by_run[run]);
  }
  const auto factors = logarithms.colPivHouseholderQr();
  std::map<std::string, double> result;
  for (int i = 0; i < std::ssize(names) && factors.rank() == logarithms.cols(); ++i)
    result[names[i]] = factors.solve(values)(i);
  return result;
}

// Only a share of a total repeats with the steps, and the rest belongs to the program's start and end.
std::pair<std::vector<double>, std::string> Tables::effect_of(const std::string& name,
                                                              double exponent) const {
  const double reference = runs_.back().params.at(name);
  std::vector<double> ratios;
  for (const Run& run : runs_) ratios.push_back(run.params.at(name) / reference);
  if (!repetitions_.contains(name)) {
    exponent = std::abs(exponent) < 0.2 ? 0 : std::round(exponent * 6) / 6;
    for (double& ratio : ratios) ratio = std::pow(ratio, exponent);
    return {ratios, exponent == 0 ? "" : fmt::format(" * ({} / {})^({:.4g})", name, reference, exponent)};
  }
  const double farthest =
      std::ranges::max(ratios, {}, [](double ratio) { return std::abs(std::log(ratio)); });
  const double share =
      std::clamp(std::round(100 * (std::pow(farthest, exponent) - 1) / (farthest - 1)) / 100, 0.0, 1.0);
  for (double& ratio : ratios) ratio = 1 - share + share * ratio;
  return {ratios,
          share == 0 ? "" : fmt::format(" * ({:.2g} + {:.2g} * {} / {})", 1 - share, share, name, reference)};
}

Table Tables::extrapolate(std::vector<double> by_run, Trend trend, bool is_local) const {
  std::string factor;
  for (const auto& [name, exponent] : exponents(by_run, axis(is_local))) {
    const auto [effects, text] = effect_of(name, exponent);
    std::ranges::transform(by_run, effects, by_run.begin(), std::divides());
    factor += text;
  }
  Table table = axis(is_local).extrapolate(by_run, trend);
  table.factor = factor;
  table.is_local = is_local && local_;
  return table;
}

Table Tables::share_out(const std::vector<Table*>& parts, Trend trend, bool is_local) const {
  const SizeAxis& along = axis(is_local);
  Values sum(0.0, along.sizes.size());
  for (const Table* part : parts) sum += part->values;
  Table total = SizeAxis("", {&along.sizes[0], &along.sizes[along.traced]})
                    .extrapolate({&sum[0], &sum[along.traced]}, trend);
  const std::size_t checked = along.traced + 1;
  double doubt_of_parts = 0;
  for (const Table* part : parts) doubt_of_parts += part->doubt * part->values[checked];
  if (4 * doubt_of_parts < total.doubt * sum[checked]) total.values = sum;
  for (Table* part : parts) {
    for (std::size_t i = along.traced; i < sum.size(); ++i)
      part->values[i] *= sum[i] > 0 ? total.values[i] / sum[i] : 0;
  }
  return total;
}

}  // namespace forerun::scale
