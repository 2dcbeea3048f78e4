#include "fit/solve/compute.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "analysis/operation_counts.hpp"
#include "config/yaml.hpp"
#include "core/addresses.hpp"
#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "fit/solve/free_parameters.hpp"
#include "fit/solve/least_squares.hpp"
#include "fit/solve/objective.hpp"
#include "model/cpu/recorded_cpu.hpp"
#include "workload/jobs.hpp"
#include "workload/workload.hpp"

namespace forerun::fit {
namespace {

using Vector = LeastSquares::Vector;

const model::RecordedCpu& require_processor(const workload::Workload& workload) {
  const auto& recorded = workload.recorded_cpu();
  if (!recorded.cpu || !recorded.states_bandwidth)
    throw InputError(workload.document().tree.where,
                     "the workload does not describe the processor that its times were taken on",
                     "give it recorded_on: { cpu: { part: ... } }, or its cpu.speed and memory.bandwidth");
  return recorded;
}

FreeParameter read_free_parameter(const Node& tree, const std::string& name) {
  std::vector<std::string> known;
  const Node* params = tree.find("params");
  for (std::size_t i = 0; params != nullptr && i < params->children.size(); ++i)
    known.push_back(params->children[i].key);
  const Node* setting = tree.find("params." + name);
  if (setting == nullptr)
    throw InputError(tree.where, "the workload has no parameter " + name, suggest(name, known));
  const Expression start(*setting, {});
  if (start() <= 0) throw InputError(setting->where, "a fitted parameter needs a starting value above 0");
  return {"params." + name, start.dimensions().size() == 1 ? *start.dimensions().begin() : Dimension::none,
          start()};
}

void require_exact_fit(const Calibration& calibration) {
  constexpr double tolerance = 0.1;
  for (const auto& compared : calibration.rows) {
    const Seconds measured = compared.row.time - compared.row.startup;
    const Seconds nearest = compared.estimate.time.value_or(Seconds());
    if (std::abs(nearest / measured - 1) > tolerance)
      throw ProgramFailure(
          fmt::format("the fit comes no nearer than {} to the measured {}; check the run's size, and whether "
                      "the workload's communication and I/O alone take too long",
                      to_string(nearest), to_string(measured)));
  }
}

struct Profile {
  std::map<std::string, analysis::OperationCounts::Phase> phases;
  int ranks;
  model::RankCores cores;                   // of the first rank
  std::map<std::string, std::string> host;  // what the recorder found out about its host
};

Profile load_profile(const std::string& name, const std::vector<Override>& overrides) {
  traces::Recordings recordings;
  const auto tree = workload::load_workload(name, overrides);
  const workload::Workload workload(tree, 1, recordings, nullptr);
  const auto& recorded = require_processor(workload);
  const auto& summary = workload.program().facts().recorded;
  const bool is_described_by_user = tree.find("recorded_on") != nullptr;
  return {
      analysis::OperationCounts(workload.program()).phases, workload.job().ranks,
      recorded.cores(recorded.cpu.value(), recorded.sharers.empty() ? 1 : recorded.sharers.front()).front(),
      summary && !is_described_by_user ? summary->facts : std::map<std::string, std::string>()};
}

// The ratios of the second run's times to the first run's, for core time and for memory time.
struct TimeRatios {
  double core;
  double memory;
};

// Two recordings on one processor differ in the load on its memory, which the recorder's measurement shows.
TimeRatios time_ratios(Profile first, Profile second) {
  const auto measured = [](Profile& run, const char* name) {
    return parse_number(run.host[name]).value_or(0);
  };
  const auto ratio = [&](const char* name) { return measured(first, name) / measured(second, name); };
  if (measured(first, "clock_hz") > 0 && measured(second, "clock_hz") > 0 &&
      first.host["cpu"] == second.host["cpu"])
    return {ratio("clock_hz"), ratio("core_bytes_per_s")};
  const model::TimeScaler scaler(first.cores, second.cores);
  const auto scaled = [&](double share) {
    return scaler.scale({.time = Seconds(1)}, {share}).total().value();
  };
  return {scaled(0), scaled(1)};
}

}  // namespace

Calibration fit_workload_values(const Scenario& scenario, const std::vector<RunsOn>& runs,
                                const std::string& prefix, std::vector<FreeParameter> parameters,
                                const std::function<void(int)>& on_progress) {
  Calibration calibration;
  std::deque<Measurements> tables;
  std::deque<Objective> objectives;
  for (const auto& [platform, rows] : runs) {
    for (auto& row : tables.emplace_back(pooled(rows))) {
      if (!scenario.workload.empty())
        row.workload = std::filesystem::absolute(find_input(scenario.workload, "workloads"));
    }
    for (const auto& row : rows) calibration.fingerprints.insert(row.fingerprint_of_run());
    auto on_platform = scenario;
    on_platform.platform = platform;
    objectives.emplace_back(on_platform, tables.back(), on_progress);
  }
  const auto residuals = [&](const Vector& x, int /*varied*/) {
    Vector values;
    for (auto& objective : objectives) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        parameters[i].value = std::exp(x[i]);
        objective.set(prefix + parameters[i].path, Node::scalar(parameters[i].text(false)));
      }
      std::ranges::copy(objective.residuals(), std::back_inserter(values));
    }
    return values;
  };
  const auto problem = make_least_squares_problem(parameters, residuals);
  const auto solution = problem.solve(problem.prior);
  if (!solution.has_converged)
    throw ProgramFailure("the fit does not converge: its parameters keep changing");
  residuals(solution.x, LeastSquares::none_varied);
  for (std::size_t i = 0; i < parameters.size(); ++i)
    calibration.values.push_back(make_fitted_value(parameters[i], solution.errors[i]));
  for (auto& objective : objectives) {
    const auto estimates = objective.estimates(addresses_of(objective.rows()));
    for (std::size_t i = 0; i < estimates.size(); ++i)
      calibration.rows.push_back({"", objective.rows()[i], estimates[i]});
  }
  return calibration;
}

Calibration fit_to_runs(const Scenario& scenario, const std::vector<RunsOn>& runs,
                        const std::vector<std::string>& params, const std::function<void(int)>& on_progress) {
  const auto tree = workload::load_workload(scenario.workload, scenario.overrides);
  std::size_t rows = 0;
  for (const RunsOn& machine : runs) rows += pooled(machine.rows).size();
  // Runs that are only enough for the parameters anchor those, and leave the share as it is.
  std::vector<FreeParameter> parameters;
  if (rows > params.size()) parameters.push_back({"memory_bound", Dimension::none, 0.5, nullptr, 1});
  for (const auto& name : params) parameters.push_back(read_free_parameter(tree, name));
  auto calibration = fit_workload_values(scenario, runs, "workload.", parameters, on_progress);
  if (rows <= params.size()) require_exact_fit(calibration);
  if (const Platform platform(runs.front().platform, scenario.overrides);
      runs.size() == 1 && !params.empty() && !platform.simgrid_xml()) {
    auto anchor = model::describe_processor(platform);
    if (const Measurement& run = calibration.rows.front().row; run.ranks)
      anchor.set("ranks_per_node",
                 Node::scalar(std::to_string(divide_up(*run.ranks, run.nodes.value_or(1)))));
    calibration.settings.set("anchored_on", anchor);
  }
  return calibration;
}

// For a memory-bound share s, the ratio of a phase's times on the two processors is (1 - s) times the ratio
// of their speeds plus s times the ratio of their bandwidths.
Calibration fit_to_recording(const Scenario& scenario, const std::string& other) {
  const auto first_run = load_profile(scenario.workload, scenario.overrides);
  const auto second_run = load_profile(other, {});
  const auto place = Location::whole_file(other);
  if (first_run.ranks != second_run.ranks)
    throw InputError(place, fmt::format("this run has {}, but the first run has {}",
                                        format_count(second_run.ranks, "rank"), first_run.ranks));
  const auto ratios = time_ratios(first_run, second_run);
  const double speed_ratio = ratios.core;
  const double bandwidth_ratio = ratios.memory;
  if (std::abs(std::log(bandwidth_ratio / speed_ratio)) < 0.1)
    throw InputError(place,
                     "the two runs had about the same ratio of memory bandwidth to speed, so their "
                     "times cannot determine the memory-bound share",
                     "record the second run with a larger --memory-load, or on another processor");

  Calibration calibration;
  const auto add = [&](const std::string& pattern, Seconds first_time, Seconds second_time) {
    constexpr double noise = 0.03;
    const double share = (second_time / first_time - speed_ratio) / (bandwidth_ratio - speed_ratio);
    const double error = noise * (second_time / first_time) / std::abs(bandwidth_ratio - speed_ratio);
    const bool is_possible = share > -3 * error && share < 1 + 3 * error;
    calibration.values.push_back(
        {pattern, fmt::format("{:.2f}", std::clamp(share, 0.0, 1.0)), 0,
         is_possible ? fmt::format("± {:.2f}", error) : fmt::format("its times imply {:.2f}", share),
         is_possible && error < max_determined_uncertainty});
  };
  Seconds total_time;
  std::pair<Seconds, Seconds> common;
  for (const auto& [phase, work] : first_run.phases) total_time += work.time;
  for (const auto& [phase, work] : first_run.phases) {
    const Seconds time = work.time;
    const auto found = second_run.phases.find(phase);
    if (found == second_run.phases.end()) continue;
    common = {common.first + time, common.second + found->second.time};
    if (time > total_time * 0.01) add(phase, time, found->second.time);
  }
  if (common.first <= total_time / 2)
    throw InputError(place, "this run lacks the phases that take most of the first run's time",
                     "check that both recordings are of the same program");
  add("*", common.first, common.second);
  return calibration;
}

std::string comments_on_fit(const Calibration& calibration, const std::string& origin,
                            std::string_view command) {
  std::string comments = fmt::format(
      "# Fitted to {} by forerun calibrate {}. Uncertainties are one standard deviation.\n", origin, command);
  for (const auto& value : calibration.values)
    comments += fmt::format("#   {}: {}{}\n", value.path, value.range(),
                            value.is_determined ? "" : ", not determined by the data");
  return comments;
}

std::string to_workload(const Calibration& calibration, const std::string& base,
                        const std::vector<Override>& overrides, const std::string& origin) {
  auto tree = Node::map();
  tree.set("extends", Node::scalar(base));
  apply_overrides(tree, "workload", overrides);
  tree.merge(calibration.settings);
  auto shares = Node::map();
  for (const auto& value : calibration.values) {
    if (calibration.rows.empty()) {
      shares.children.emplace_back(Node::scalar(value.text)).key = value.path;
    } else {
      tree.set(value.path, Node::scalar(value.text));
    }
  }
  if (calibration.rows.empty()) tree.set("memory_bound", shares);
  if (!calibration.rows.empty())
    tree.set("fitted_rows", Node::scalar(fmt::to_string(fmt::join(calibration.fingerprints, " "))));
  return comments_on_fit(calibration, origin, "compute") + to_yaml(tree);
}

}  // namespace forerun::fit
