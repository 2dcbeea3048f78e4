#include "scale/run.hpp"

namespace forerun::scale {

void Work::add(const Work& other) {
  if (other.weight() > weight()) phase = other.phase;
  for (std::size_t at = 0; at < amounts.size(); ++at) amounts[at] += other.amounts[at];
}

void drop_events(Run& run, const std::function<bool(EventRef)>& is_dropped) {
  std::vector<std::vector<int>> kept_before(run.ranks(), {0});
  for (Rank rank = 0; rank < run.ranks(); ++rank) {
    auto& counts = kept_before[rank];
    for (int at = 0; at < std::ssize(run.rank_traces[rank].events); ++at)
      counts.push_back(counts.back() + (is_dropped({rank, at}) ? 0 : 1));
  }
  for (Rank rank = 0; rank < run.ranks(); ++rank) {
    const auto& counts = kept_before[rank];
    auto& [events, work] = run.rank_traces[rank];
    for (int at = 0; at < std::ssize(events); ++at) {
      if (counts[at + 1] == counts[at]) continue;
      Event& event = events[counts[at]] = events[at];
      if (event.awaited_before != none) event.awaited_before = counts[event.awaited_before];
      if (auto& [other, number] = event.partner; other != none) number = kept_before[other][number + 1] - 1;
    }
    events.resize(counts.back());
    for (auto& one : work) one.before = counts[one.before];
  }
}

}  // namespace forerun::scale
