// Merges very short compute. A recording has a little compute between any two calls, and steps for all of it
// would make up most of a model.
#include <algorithm>

#include "scale/run.hpp"

namespace forerun::scale {

void gather_trifles(Runs& runs) {
  constexpr double longest = 2e-5;       // the longest mean duration of a short phase, in seconds
  constexpr double largest_share = 0.2;  // the limit on the short phases' share of all compute
  std::map<int, std::pair<double, double>> by_phase;  // the time, and the count
  double total = 0;
  for (const auto& course : runs.back().courses) {
    for (const auto& work : course.work) {
      auto& [time, count] = by_phase[work.phase];
      time += work.weight();
      total += work.weight();
      ++count;
    }
  }
  std::multimap<double, int> by_length;
  for (const auto& [phase, sums] : by_phase) by_length.emplace(sums.first / sums.second, phase);
  std::set<int> trifles;
  double room = largest_share * total;
  for (const auto& [length, phase] : by_length) {
    if (phase == none || length > longest || by_phase[phase].first > room) continue;
    room -= by_phase[phase].first;
    trifles.insert(phase);
  }
  for (auto& run : runs) {
    for (auto& course : run.courses) {
      std::vector<Work> kept;
      Work carried;
      for (auto& work : course.work) {
        if (trifles.contains(work.phase) && &work != &course.work.back()) {
          carried.add(work);
          continue;
        }
        const int phase = work.phase;
        work.add(std::exchange(carried, {}));
        kept.emplace_back(work).phase = phase;
      }
      course.work = std::move(kept);
    }
  }
}

}  // namespace forerun::scale
