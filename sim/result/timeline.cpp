#include "result/timeline.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace forerun::inline result {
namespace {

// Merges neighbouring slices that are short compared with the track, until at most half of the limit remain.
void thin_out(std::vector<Slice>& slices, std::size_t max_count) {
  const Seconds grain = (slices.back().to - slices.front().from) * 4 / static_cast<double>(max_count);
  std::vector<Slice> thinned;
  for (const auto& slice : slices) {
    if (thinned.empty() || slice.to - thinned.back().from > grain) {
      thinned.push_back(slice);
      continue;
    }
    auto& joined = thinned.back();
    joined.to = slice.to;
    joined.operations += slice.operations;
    for (const auto category : Breakdown::categories) joined.times[category] += slice.times[category];
  }
  slices = std::move(thinned);
}

}  // namespace

void Load::add(Seconds from, Seconds to, Seconds busy) {
  while (to >= width_ * bins) {
    const auto fine = busy_by_bin();
    std::ranges::fill(direct_busy_, Seconds());
    std::ranges::fill(level_changes_, Seconds());
    for (std::size_t bin = 0; bin < bins; ++bin) direct_busy_[bin / 2] += fine[bin];
    width_ += width_;
  }
  total_ += busy;
  const auto last = std::min(static_cast<std::size_t>(to / width_), bins - 1);
  const auto first = std::min(static_cast<std::size_t>(from / width_), last);
  if (first == last) {
    direct_busy_[first] += busy;
    return;
  }
  const double share = busy / (to - from);
  direct_busy_[first] += (width_ * static_cast<double>(first + 1) - from) * share;
  direct_busy_[last] += (to - width_ * static_cast<double>(last)) * share;
  level_changes_[first + 1] += width_ * share;
  level_changes_[last] -= width_ * share;
}

std::vector<Seconds> Load::busy_by_bin() const {
  auto busy = direct_busy_;
  Seconds level;
  for (std::size_t bin = 0; bin < bins; ++bin) busy[bin] += level += level_changes_[bin];
  return busy;
}

std::vector<double> Load::shares(Seconds end, int count) const {
  std::vector<double> utilisation(count);
  const Seconds period = end / count;
  const auto busy = busy_by_bin();
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const Seconds from = width_ * static_cast<double>(bin);
    const Seconds to = std::min(from + width_, end);
    if (to <= from) break;
    for (auto i = static_cast<int>(from / period); i < count && period * i < to; ++i) {
      const Seconds common = std::min(to, period * (i + 1)) - std::max(from, period * i);
      utilisation[i] += std::max(0.0, busy[bin] / (to - from) * (common / period));
    }
  }
  return utilisation;
}

bool Timeline::shows(Rank rank) const {
  return rank % divide_up(ranks_, max_ranks_shown) == 0;
}

void Timeline::add(Track& track, Category category, Slice slice) {
  if (slice.to <= slice.from) return;
  slice.times[category] = slice.to - slice.from;
  track.slices.push_back(slice);
  // The limit leaves room for one GPU track beside each thread's track.
  const auto max_count =
      std::max<std::size_t>(max_slices / (2 * std::max<std::size_t>(threads_.size(), 1)), 8);
  if (track.slices.size() > max_count) thin_out(track.slices, max_count);
}

void Timeline::add_kernel(int node, int gpu, bool is_rank_shown, const Slice& slice) {
  if (!is_rank_shown && !gpus_.contains({node, gpu})) return;
  auto& track = gpus_[{node, gpu}];
  if (track.name.empty()) track.name = "GPU " + std::to_string(gpu) + " of node " + std::to_string(node);
  add(track, Category::gpu, slice);
}

// When levels are thinned out, the highest and the lowest of each group of close levels are kept.
void Timeline::add_memory(Rank rank, const MemoryLevel& level) {
  constexpr std::size_t max_levels = 2048;
  if (!memory_.contains(rank) && std::ssize(memory_) >= max_ranks_shown) return;
  auto& levels = memory_[rank];
  if (levels.size() == max_levels) {
    const Seconds grain = (level.time - levels.front().time) * 8 / max_levels;
    std::vector<MemoryLevel> thinned;
    for (auto first = levels.begin(), next = first; first != levels.end(); first = next) {
      next = std::find_if(first, levels.end(),
                          [&](const MemoryLevel& candidate) { return candidate.time - first->time > grain; });
      const auto [low, high] = std::ranges::minmax_element(first, next, std::less(), &MemoryLevel::live);
      thinned.insert(thinned.end(), {*std::min(low, high), *std::max(low, high)});
    }
    levels = std::move(thinned);
  }
  levels.push_back(level);
}

std::vector<MemoryLevel> Timeline::fullest_memory() const {
  if (memory_.empty()) return {};
  return std::ranges::max_element(
             memory_, std::less(),
             [](const auto& entry) {
               return std::ranges::max(entry.second, std::less(), &MemoryLevel::live).live;
             })
      ->second;
}

void Timeline::add_activity(Category category, Seconds from, Seconds to) {
  activity_[static_cast<std::size_t>(category)].add(from, to, to - from);
}

void Timeline::add_load(const Resource& kind, std::size_t number, Seconds from, Seconds to, Seconds busy) {
  auto& group = equipment_[kind.equipment];
  if (group.used == 0) group.subsystem = kind.subsystem;
  group.all.add(from, to, busy);
  if (number >= group.is_used.size()) group.is_used.resize(number + 1);
  if (!group.is_used[number]) ++group.used;
  group.is_used[number] = true;
  if (group.first_used.size() < max_watched || group.first_used.contains(number)) {
    group.first_used[number].add(from, to, busy);
  }
}

std::vector<std::pair<std::string, const Equipment*>> Timeline::busiest_equipment() const {
  std::vector<std::pair<std::string, const Equipment*>> sorted;
  sorted.reserve(equipment_.size());
  for (const auto& [name, kind] : equipment_) sorted.emplace_back(name, &kind);
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) {
    return entry.second->all.total() / static_cast<double>(entry.second->used);
  });
  return sorted;
}

}  // namespace forerun::inline result
