#include "analysis/layout_search.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"

namespace forerun::analysis {
namespace {

using Candidates = std::vector<LayoutChoices::Candidate>;

// A branch and bound: a candidate is simulated only while its bound is below the best time so far. The
// others keep an infinite time.
std::vector<Seconds> simulate_candidates(engine::Simulation& simulation, engine::Job& job,
                                         const Candidates& candidates) {
  std::vector<Seconds> times(candidates.size(), Seconds::infinite());
  ProcessPool children(simulation.scenario.processes);
  children.on_wait = [&] { simulation.listener.on_progress(0, {}); };
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    children.wait_for_slot();
    if (candidates[i].lower_bound >= std::ranges::min(times)) break;
    const auto run_trial = [&] {
      simulation.listener = {};
      job.workload().program().layouts()->choose_for_trial(candidates[i].number);
      job.start_alone();
      simulation.run();
      return fmt::format("{}", (job.ended() - job.began()).value());
    };
    children.start(run_trial, [&, i](const ChildResult& end) {
      if (end.cause == ChildResult::Cause::out_of_memory) throw std::bad_alloc();
      if (end.cause == ChildResult::Cause::failed) throw InputError::relayed(end.text);
      if (end.cause != ChildResult::Cause::returned)
        throw std::runtime_error("the trial of a layout stopped: " + end.text);
      times[i] = Seconds(parse_number(end.text).value());
    });
  }
  children.finish();
  return times;
}

void choose_layout(engine::Simulation& simulation, engine::Job& job, LayoutChoices& layouts) {
  auto candidates = layouts.candidates(job.copies().front().first_node().gpu);
  const auto fitting = std::ssize(candidates);
  auto times = simulate_candidates(simulation, job, candidates);
  const auto best = std::ranges::min_element(times) - times.begin();
  const Seconds best_time = std::exchange(times[best], Seconds::infinite());
  // Parallel trials may have gone past the last candidate that could win, which must not change the report.
  const auto contenders = std::max(
      best + 1, std::ranges::lower_bound(candidates, best_time, {}, &LayoutChoices::Candidate::lower_bound) -
                    candidates.begin());
  auto outcome = fmt::format("{} valid, of which {} fit in memory and {} could win and were simulated.",
                             format_count(static_cast<std::int64_t>(layouts.count()), "layout") + " are",
                             format_integer(fitting), format_integer(contenders));
  if (contenders > 1) {
    const auto second = std::min_element(times.begin(), times.begin() + contenders) - times.begin();
    outcome += fmt::format(" The next of those is {:.1f}% slower: {}.", 100 * (times[second] / best_time - 1),
                           candidates[second].name);
  }
  layouts.choose(candidates[best].number, outcome);
  job.check_memory_again();
}

}  // namespace

void choose_layouts(engine::Simulation& simulation) {
  for (auto& job : simulation.jobs) {
    if (LayoutChoices* layouts = job.workload().program().layouts()) choose_layout(simulation, job, *layouts);
  }
}

}  // namespace forerun::analysis
