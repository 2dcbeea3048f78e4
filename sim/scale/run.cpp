#include "scale/run.hpp"

namespace forerun::scale {

void Work::add(const Work& other) {
  if (other.weight() > weight()) phase = other.phase;
  for (std::size_t i = 0; i < quantities.size(); ++i) quantities[i] += other.quantities[i];
  threaded += other.threaded;
  critical_path += other.critical_path;
  counted_flops += other.counted_flops;
  counted_bytes += other.counted_bytes;
}

void drop_events(Run& run, const std::function<bool(EventRef)>& is_dropped) {
  std::vector<std::vector<int>> kept_before(run.ranks(), {0});
  for (Rank rank = 0; rank < run.ranks(); ++rank) {
    auto& counts = kept_before[rank];
    for (int i = 0; i < std::ssize(run.rank_traces[rank].events); ++i)
      counts.push_back(counts.back() + (is_dropped({rank, i}) ? 0 : 1));
  }
  for (Rank rank = 0; rank < run.ranks(); ++rank) {
    const auto& counts = kept_before[rank];
    auto& [events, work] = run.rank_traces[rank];
    for (int i = 0; i < std::ssize(events); ++i) {
      if (counts[i + 1] == counts[i]) continue;
      Event& event = events[counts[i]] = events[i];
      if (event.awaited_before != none) event.awaited_before = counts[event.awaited_before];
      if (auto& [other, number] = event.partner; other != none) number = kept_before[other][number + 1] - 1;
    }
    events.resize(counts.back());
    for (auto& one : work) one.before = counts[one.before];
  }
}

}  // namespace forerun::scale
