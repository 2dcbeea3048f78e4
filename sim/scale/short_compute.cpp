// Merges very short compute. A recording has a little compute between any two calls, and steps for all of it
// would make up most of a model.
#include <algorithm>

#include "scale/run.hpp"

namespace forerun::scale {

void merge_short_compute(Runs& runs) {
  constexpr double max_mean_seconds = 2e-5;  // the longest mean duration of a short phase, in seconds
  constexpr double max_share = 0.2;          // the limit on the short phases' share of all compute
  std::map<int, std::pair<double, double>> by_phase;  // the time, and the count
  double total = 0;
  for (const auto& trace : runs.back().rank_traces) {
    for (const auto& work : trace.work) {
      auto& [time, count] = by_phase[work.phase];
      time += work.weight();
      total += work.weight();
      ++count;
    }
  }
  std::multimap<double, int> by_length;
  for (const auto& [phase, sums] : by_phase) by_length.emplace(sums.first / sums.second, phase);
  std::set<int> short_phases;
  double budget = max_share * total;
  for (const auto& [length, phase] : by_length) {
    if (phase == none || length > max_mean_seconds || by_phase[phase].first > budget) continue;
    budget -= by_phase[phase].first;
    short_phases.insert(phase);
  }
  for (auto& run : runs) {
    for (auto& trace : run.rank_traces) {
      std::vector<Work> kept;
      Work carried;
      for (auto& work : trace.work) {
        if (short_phases.contains(work.phase) && &work != &trace.work.back()) {
          carried.add(work);
          continue;
        }
        const int phase = work.phase;
        work.add(std::exchange(carried, {}));
        kept.emplace_back(work).phase = phase;
      }
      trace.work = std::move(kept);
    }
  }
}

}  // namespace forerun::scale
