// Builds the steps for the compute and the sleep before a column.
#include <fmt/core.h>

#include <algorithm>

#include "scale/guards.hpp"
#include "scale/step.hpp"

namespace forerun::scale {
namespace {

using Visits = std::vector<const Visit*>;

Membership who_works(const Visits& visits, const Site& site) {
  std::map<Point, std::vector<bool>> by_round;
  for (const Visit* visit : visits) {
    auto& works = by_round[site.setting.without_repeats(visit->point)];
    works.resize(site.evidence().runs[visit->point.run].ranks());
    for (const auto& [rank, work] : visit->column->work[visit->point.run]) works[rank] = true;
  }
  Membership ranks;
  for (const auto& [round, works] : by_round) {
    for (Point point = round; point.rank < std::ssize(works); ++point.rank)
      (works[point.rank] ? ranks.in : ranks.out).push_back(point);
  }
  return ranks;
}

// If no condition selects the ranks that compute, the compute is spread over all ranks.
std::vector<Step> steps_for(const Visits& visits, const Site& site, bool names_phase) {
  const auto ranks = who_works(visits, site);
  if (ranks.in.empty() || ranks.in.back().run != site.evidence().largest()) return {};
  auto guard = fit_guard(ranks, site.setting, 0, site.terms).value_or("");
  if (guard.starts_with("not(") && guard.find(" and ") != std::string::npos)
    guard.clear();  // a few ranks are idle by chance
  const Expression& holds = site.terms[guard];
  std::array<std::vector<Sample>, 3> samples;
  std::vector<Sample> sleeps;
  Work total;
  for (const Visit* visit : visits) {
    const auto& all = visit->column->work[visit->point.run];
    auto next = all.begin();
    for (Rank rank = 0; rank < site.evidence().runs[visit->point.run].ranks() && !visit->places().empty();
         ++rank) {
      const Work work = next != all.end() && next->first == rank ? next++->second : Work();
      site.terms.move_to(visit->at(rank), site.setting.split);
      if (holds() == 0 ||
          (!guard.empty() && work.weight() == 0 && visit->point.run < site.evidence().largest()))
        continue;
      for (std::size_t at = 0; at < samples.size(); ++at)
        samples[at].push_back({visit->at(rank), work.amounts[at]});
      sleeps.push_back({visit->at(rank), work.amounts[Work::sleep]});
      total.add(work);
    }
  }
  std::vector<Step> steps;
  if (auto keys = work_keys(samples, site.setting, site.terms); !keys.empty()) {
    if (names_phase && total.phase != none)
      keys.emplace_back("name", site.evidence().vocabulary.phases[total.phase]);
    steps.push_back({.when = guard, .verb = "compute", .keys = keys});
  }
  if (total.amounts[Work::sleep] > 0)
    steps.push_back(
        {.when = guard,
         .verb = "sleep",
         .keys = {{"time", fit_amount(sleeps, site.setting, Spread::measured, site.terms).jittered()}}});
  return steps;
}

// Gives the first round of a loop separate steps if its compute differs. That round has the compute from
// before the loop, where the others have the compute from the end of the previous round.
std::vector<Step> steps_by_round(const Visits& visits, const Site& site, int depth, bool names_phase) {
  if (depth < 0) return steps_for(visits, site, names_phase);
  std::array<Visits, 2> parts;
  std::array<double, 2> weights{};
  std::array<double, 2> counts{};
  for (const Visit* visit : visits) {
    const std::size_t part = visit->point.round[depth] > 0 ? 1 : 0;
    parts.at(part).push_back(visit);
    if (visit->point.run != site.evidence().largest()) continue;
    ++counts.at(part);
    for (const auto& [rank, work] : visit->column->work[visit->point.run]) weights.at(part) += work.weight();
  }
  const double first = weights[0] / counts[0];
  const double later = weights[1] / counts[1];
  if (counts[0] * counts[1] == 0 ||
      std::abs(first - later) <= (site.setting.grows[depth] ? 1e-6 : 0.2) * later)
    return steps_for(visits, site, names_phase);

  Site start = site;
  start.setting.grows[depth] = false;
  auto steps = steps_by_round(parts[0], start, depth - 1, names_phase);
  for (auto& step : steps) step.when = all_of({counter_name(depth) + " == 0", step.when});
  for (auto& step : steps_for(parts[1], site, names_phase)) {
    step.when = all_of({counter_name(depth) + " > 0", step.when});
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace

Keys work_keys(const std::array<std::vector<Sample>, 3>& samples, const Setting& setting, Terms& terms) {
  constexpr std::array names{"time", "flops", "bytes"};
  constexpr double most_jitter = 3;
  Keys keys;
  double jitter = 0;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (std::ranges::all_of(samples[at], [](const Sample& sample) { return sample.value == 0; })) continue;
    const auto amount =
        fit_amount(samples[at], setting, at == Work::time ? Spread::measured : Spread::kept, terms);
    keys.emplace_back(names[at], amount.text);
    jitter = std::max(jitter, std::min(amount.jitter, most_jitter));
  }
  if (jitter > 0) keys.emplace_back("jitter", fmt::format("{:.2g}", jitter));
  return keys;
}

std::vector<Step> work_steps(const Site& site, bool names_phase) {
  Visits all;
  for (const auto& visit : site.visits) all.push_back(&visit);
  return steps_by_round(all, {{}, site.setting, site.terms}, static_cast<int>(site.setting.grows.size()) - 1,
                        names_phase);
}

}  // namespace forerun::scale
