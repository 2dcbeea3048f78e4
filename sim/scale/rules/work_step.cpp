// Builds the steps for the compute and the sleep before a column.
#include <fmt/core.h>

#include <algorithm>

#include "scale/rules/guards.hpp"
#include "scale/rules/step.hpp"

namespace forerun::scale {
namespace {

using Instances = std::vector<const StepInstance*>;

Membership computing_ranks(const Instances& instances, const StepData& data) {
  std::map<Point, std::vector<bool>> by_iteration;
  for (const StepInstance* instance : instances) {
    auto& works = by_iteration[data.context.without_repeats(instance->point)];
    works.resize(data.trace_set().runs[instance->point.run].ranks());
    for (const auto& [rank, work] : instance->column->work[instance->point.run]) works[rank] = true;
  }
  Membership ranks;
  for (const auto& [iteration, works] : by_iteration) {
    for (Point point = iteration; point.rank < std::ssize(works); ++point.rank)
      (works[point.rank] ? ranks.in : ranks.out).push_back(point);
  }
  return ranks;
}

// If no condition selects the ranks that compute, the compute is spread over all ranks.
std::vector<Step> build_work_steps(const Instances& instances, const StepData& data, bool names_phase) {
  const auto ranks = computing_ranks(instances, data);
  if (ranks.in.empty() || ranks.in.back().run != data.trace_set().largest()) return {};
  auto guard = fit_guard(ranks, data.context, 0, data.evaluator).value_or("");
  if (guard.starts_with("not(") && guard.find(" and ") != std::string::npos)
    guard.clear();  // a few ranks are idle by chance
  const Expression& holds = data.evaluator[guard];
  std::array<std::vector<Sample>, 3> samples;
  std::vector<Sample> sleeps;
  Work total;
  for (const StepInstance* instance : instances) {
    const auto& work_by_rank = instance->column->work[instance->point.run];
    auto next = work_by_rank.begin();
    for (Rank rank = 0;
         rank < data.trace_set().runs[instance->point.run].ranks() && !instance->event_refs().empty();
         ++rank) {
      const Work work = next != work_by_rank.end() && next->first == rank ? next++->second : Work();
      data.evaluator.move_to(instance->at(rank), data.context.split);
      if (holds() == 0 ||
          (!guard.empty() && work.weight() == 0 && instance->point.run < data.trace_set().largest()))
        continue;
      for (std::size_t i = 0; i < samples.size(); ++i)
        samples[i].push_back({instance->at(rank), work.quantities[i]});
      sleeps.push_back({instance->at(rank), work.quantities[Work::sleep]});
      total.add(work);
    }
  }
  std::vector<Step> steps;
  if (auto keys = as_measured(work_keys(samples, data.context, data.evaluator), total); !keys.empty()) {
    if (names_phase && total.phase != none)
      keys.emplace_back("name", data.trace_set().symbols.phases[total.phase]);
    steps.push_back({.when = guard, .action = "compute", .keys = keys});
  }
  if (total.quantities[Work::sleep] > 0)
    steps.push_back(
        {.when = guard,
         .action = "sleep",
         .keys = {
             {"time", fit_quantity(sleeps, data.context, RankSpread::measured, data.evaluator).jittered()}}});
  return steps;
}

// Gives the first iteration of a loop separate steps if its compute differs. That iteration has the compute
// from before the loop, where the others have the compute from the end of the previous iteration.
std::vector<Step> steps_by_iteration(const Instances& instances, const StepData& data, int depth,
                                     bool names_phase) {
  if (depth < 0) return build_work_steps(instances, data, names_phase);
  std::array<Instances, 2> parts;
  std::array<double, 2> weights{};
  std::array<double, 2> counts{};
  for (const StepInstance* instance : instances) {
    const std::size_t part = instance->point.iteration[depth] > 0 ? 1 : 0;
    parts.at(part).push_back(instance);
    if (instance->point.run != data.trace_set().largest()) continue;
    ++counts.at(part);
    for (const auto& [rank, work] : instance->column->work[instance->point.run])
      weights.at(part) += work.weight();
  }
  const double first = weights[0] / counts[0];
  const double later = weights[1] / counts[1];
  if (counts[0] * counts[1] == 0 ||
      std::abs(first - later) <= (data.context.grows[depth] ? 1e-6 : 0.2) * later)
    return build_work_steps(instances, data, names_phase);

  StepData start = data;
  start.context.grows[depth] = false;
  auto steps = steps_by_iteration(parts[0], start, depth - 1, names_phase);
  for (auto& step : steps) step.when = join_conditions({counter_name(depth) + " == 0", step.when});
  for (auto& step : build_work_steps(parts[1], data, names_phase)) {
    step.when = join_conditions({counter_name(depth) + " > 0", step.when});
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace

KeyValues work_keys(const std::array<std::vector<Sample>, 3>& samples, const StepContext& context,
                    Evaluator& evaluator) {
  constexpr std::array names{"time", "flops", "bytes"};
  constexpr double max_jitter = 3;
  KeyValues keys;
  double jitter = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::all_of(samples[i], [](const Sample& sample) { return sample.value == 0; })) continue;
    const auto quantity = fit_quantity(samples[i], context,
                                       i == Work::time ? RankSpread::measured : RankSpread::kept, evaluator);
    keys.emplace_back(names[i], quantity.text);
    jitter = std::max(jitter, std::min(quantity.jitter, max_jitter));
  }
  if (jitter > 0) keys.emplace_back("jitter", fmt::format("{:.2g}", jitter));
  return keys;
}

std::vector<Step> work_steps(const StepData& data, bool names_phase) {
  Instances instances;
  for (const auto& instance : data.instances) instances.push_back(&instance);
  return steps_by_iteration(instances, {{}, data.context, data.evaluator},
                            static_cast<int>(data.context.grows.size()) - 1, names_phase);
}

}  // namespace forerun::scale
