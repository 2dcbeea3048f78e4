#include "analysis/trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/predict.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"
#include "platform/platform.hpp"

namespace forerun::analysis {
namespace {

// A change is advised if it saves at least this fraction of the time.
constexpr double least_gain = 0.03;
constexpr double gain_worth_a_setting = 0.1;

// Returns an infinite time for a change that cannot run.
std::vector<Seconds> times_with(const std::vector<Remedy>& remedies, const Scenario& scenario,
                                traces::Recordings& recordings) {
  std::vector<Seconds> times(remedies.size(), Seconds::infinite());
  ProcessPool pool(scenario.processes);
  for (std::size_t i = 0; i < remedies.size(); ++i) {
    const auto simulate_change = [&] {
      auto changed = scenario;
      changed.processes = 1;
      for (const auto& [path, value] : remedies[i].settings)
        changed.overrides.push_back(Override::parse(fmt::format("{}={}", path, value)));
      return fmt::format("{}", predict(changed, recordings).time.value());
    };
    pool.start(simulate_change, [&, i](const ChildResult& end) {
      if (end.cause == ChildResult::Cause::returned)
        times[i] = Seconds(parse_number(end.text).value_or(HUGE_VAL));
    });
  }
  pool.finish();
  return times;
}

// The trials of a run whose bottleneck is storage may take some seconds, because that advice is the least
// certain.
double affordable_trials(const Result& result, Trials trials) {
  if (trials == Trials::always) return HUGE_VAL;
  const bool is_storage =
      !result.bottlenecks.empty() && result.bottlenecks.front().resource.subsystem.category == Category::io;
  const double budget = is_storage ? 1e8 : 1e6;
  return budget / std::max(result.effort, 1.0);
}

}  // namespace

void try_advice(const Scenario& scenario, traces::Recordings& recordings, Trials trials, Result& result) {
  // SimGrid's own models cannot run a second time in a process.
  if (trials == Trials::never || scenario.exact ||
      Platform(scenario.platform, scenario.overrides).simgrid_xml())
    return;
  auto& advice = result.advice;
  const double affordable = affordable_trials(result, trials);
  if (const auto& settings = result.alternatives;
      !settings.empty() && static_cast<double>(settings.size()) < affordable) {
    const auto times = times_with(settings, scenario, recordings);
    const Seconds best = std::ranges::min(times);
    const auto modest =
        std::ranges::find_if(times, [&](Seconds time) { return time <= best * (1 + least_gain); });
    const bool is_remedy_tried = std::ranges::count(settings, advice.remedy) > 0;
    if (*modest < result.time * (1 - (is_remedy_tried ? least_gain : gain_worth_a_setting))) {
      advice = {settings[modest - times.begin()], *modest};
      return;
    }
    if (is_remedy_tried) advice = {};
  }
  if (advice.remedy.empty() || affordable < 1) return;
  advice.time = times_with({advice.remedy}, scenario, recordings).front();
  if (*advice.time > result.time * (1 - least_gain)) advice = {};
}

}  // namespace forerun::analysis
