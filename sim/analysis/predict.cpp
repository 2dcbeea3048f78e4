#include "analysis/predict.hpp"

#include <fmt/format.h>

#include <sstream>

#include "analysis/layout_search.hpp"
#include "analysis/summary.hpp"
#include "core/error.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"
#include "engine/fast_forward/window_sizing.hpp"

namespace forerun::analysis {
namespace {

using engine::Job;
using engine::Simulation;

// Runs the simulation `count` times, each in a child process after `prepare`, and returns what `report` gives
// there. A run that fails gives an empty text; the main run will fail in the same way and report the cause.
std::vector<std::string> run_in_children(Simulation& simulation, std::size_t count,
                                         const std::function<void(std::size_t)>& prepare,
                                         const std::function<std::string()>& report) {
  std::vector<std::string> reports(count);
  ProcessPool children(simulation.scenario.processes);
  children.on_wait = [&] { simulation.listener.on_progress(simulation.progress(), {}); };
  for (std::size_t i = 0; i < count; ++i) {
    const auto run_child = [&] {
      simulation.listener = {};
      prepare(i);
      simulation.run();
      return report();
    };
    children.start(run_child, [&, i](const ChildResult& end) {
      using enum ChildResult::Cause;
      if (end.cause == out_of_memory) throw std::bad_alloc();
      if (end.cause == killed) throw std::runtime_error("a part of the simulation stopped: " + end.text);
      if (end.cause == returned) reports[i] = end.text;
    });
  }
  children.finish();
  return reports;
}

std::vector<Seconds> times_in_children(Simulation& simulation, std::size_t count,
                                       const std::function<void(std::size_t)>& prepare) {
  const auto end_time = [&] {
    return fmt::format("{}",
                       std::ranges::max_element(simulation.jobs, std::less(), &Job::ended)->ended().value());
  };
  std::vector<Seconds> times;
  for (const auto& report : run_in_children(simulation, count, prepare, end_time))
    times.emplace_back(parse_number(report).value_or(0));
  return times;
}

// Finds a sufficient window for a run that cannot be repeated in this process. If a window runs out of GPU
// memory, the whole epochs are simulated, because only they show when that happens.
void size_window_in_children(Simulation& simulation) {
  auto& job = simulation.jobs.front();
  const auto describe_wider = [&] {
    const auto wider = wider_window(simulation.machine, job);
    return wider ? fmt::format("{} {}", wider->warm_up, wider->rounds) : "settled";
  };
  for (EpochWindow* window = job.workload().program().window(); window != nullptr && !window->is_whole();) {
    const auto wider = run_in_children(
                           simulation, 1, [&](std::size_t) { simulation.submit_jobs(); }, describe_wider)
                           .front();
    if (wider.empty() && window->allocates) window->make_whole();
    if (wider.empty() || wider == "settled") return;
    std::istringstream(wider) >> window->warm_up >> window->rounds;
  }
}

Result predict_again(const Simulation& first, const Scenario& scenario, const EpochWindow* window) {
  Simulation rerun(scenario, first.recordings);
  if (window != nullptr) *rerun.jobs.front().workload().program().window() = *window;
  rerun.listener = first.listener;
  rerun.listener.on_progress = [&](double fraction, Seconds simulated) {
    first.listener.on_progress(first.progress() + (1 - first.progress()) * fraction, simulated);
  };
  return predict(rerun);
}

std::optional<Interval> times_at_memory_bound_extremes(Simulation& simulation) {
  const auto assumes_share = [](const Job& job) {
    return !job.copies().empty() &&
           std::ranges::any_of(job.copies().front().models, &model::Model::assumes_memory_bound);
  };
  if (std::ranges::none_of(simulation.jobs, assumes_share)) return std::nullopt;
  const auto times = times_in_children(simulation, 2, [&](std::size_t share) {
    simulation.machine.assumed_memory_bound = static_cast<double>(share);
    simulation.submit_jobs();
  });
  return Interval{std::ranges::min(times), std::ranges::max(times)};
}

}  // namespace

Result predict(engine::Simulation& simulation) {
  auto& jobs = simulation.jobs;
  choose_layouts(simulation);
  Timeline* const timeline = simulation.listener.timeline;
  const bool is_plain = !simulation.scenario.exact && timeline == nullptr;
  const EpochWindow* window = jobs.front().workload().program().window();
  const bool can_run_again =
      is_plain && !simulation.platform.simgrid_xml() && (window == nullptr || !window->allocates);
  jobs.front().may_fold =
      simulation.scenario.folds && is_plain && !simulation.is_shared() && !simulation.platform.simgrid_xml();
  if (!can_run_again) size_window_in_children(simulation);

  const auto alone = times_in_children(simulation, simulation.is_shared() ? jobs.size() : 0,
                                       [&](std::size_t job) { jobs[job].start_alone(); });
  jobs.front().may_skip_loops = is_plain && !simulation.is_shared();
  const auto bounds = times_at_memory_bound_extremes(simulation);
  if (timeline != nullptr) {
    timeline->expect_ranks(simulation.machine.ranks);
    simulation.machine.engine.record_in(*timeline);
  }
  const auto early_warnings = simulation.input_warnings();
  simulation.submit_jobs();
  try {
    simulation.run();
  } catch (const ProgramFailure&) {
    if (!jobs.front().copies().front().fold.is_used()) throw;
    // Only the whole run can tell which ranks are blocked, and on which others.
    Scenario unfolded = simulation.scenario;
    unfolded.folds = false;
    return predict_again(simulation, unfolded, window);
  }
  for (const auto& job : jobs) {
    if (const auto wider = wider_window(simulation.machine, job); wider && can_run_again)
      return predict_again(simulation, simulation.scenario, &*wider);
  }

  auto result = summarise(simulation, alone, bounds);
  for (const auto& warning : result.warnings) {
    if (std::ranges::count(early_warnings, warning) == 0) simulation.listener.on_warning(warning);
  }
  return result;
}

Result predict(const Scenario& scenario, traces::Recordings& recordings, const Listener& listener) {
  engine::Simulation simulation(scenario, recordings, listener);
  return predict(simulation);
}

}  // namespace forerun::analysis

forerun::Result forerun::simulate(const Scenario& scenario, const Listener& listener) {
  traces::Recordings recordings;
  return analysis::predict(scenario, recordings, listener);
}
