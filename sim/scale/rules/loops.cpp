#include "scale/rules/loops.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"

namespace forerun::scale {
namespace {

using Role = EventType::Role;

constexpr int max_body_length = 2000;
// Limits the number of columns compared. A long sequence of similar calls that never repeats exactly would
// otherwise take quadratic time.
constexpr std::int64_t max_comparisons = 50'000'000;
constexpr double similar_size_ratio = 1.25;

// The properties of a column, besides its peers, that must agree between the iterations of a loop.
struct ColumnSummary {
  std::uint64_t ranks = 0;
  double size = 0;
};

ColumnSummary summarize_column(const Column& column, const TraceSet& trace_set) {
  const EventType& type = trace_set.type_of(column);
  const auto& event_refs = column.event_refs[column.leader];
  ColumnSummary summary;
  for (const EventRef place : event_refs) {
    if (type.role == Role::wait) break;
    if (type.role != Role::queue) summary.ranks = key_of(summary.ranks, place.rank);
    const auto& quantities = trace_set.runs[column.leader].at(place).quantities;
    const double size =
        type.action == "kernel" ? quantities[0] * 1e12 + quantities[1] + quantities[2] : quantities[0];
    summary.size += size / static_cast<double>(event_refs.size());
  }
  return summary;
}

double size_ratio(const ColumnSummary& later, const ColumnSummary& earlier) {
  return (later.size + 1) / (earlier.size + 1);
}

bool is_near_one(double ratio) {
  return ratio < similar_size_ratio && ratio * similar_size_ratio > 1;
}

// Tracks the peer rules that explain one position of a loop's body in all iterations so far.
class PeerTrend {
 public:
  PeerTrend(const Column& first, bool may_move) {
    for (const Peer& peer : first.peers) {
      candidates_.push_back({peer, Progression::constant, 1});
      for (const int direction : {1, -1}) {
        if (may_move)
          candidates_.insert(candidates_.end(), {{peer, Progression::doubling, direction},
                                                 {peer, Progression::counting, direction}});
      }
    }
  }

  bool continues(const Column& column, int iteration, const TraceSet& trace_set) {
    if (column.peers.empty()) return true;
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      const auto peer = candidate.first.after(candidate.progression, candidate.direction * iteration);
      return !peer || !trace_set.explains(*peer, column);
    });
    return !candidates_.empty();
  }

  bool moves() const {
    return !candidates_.empty() &&
           std::ranges::count(candidates_, Progression::constant, &Candidate::progression) == 0;
  }

 private:
  struct Candidate {
    Peer first;
    Progression progression;
    int direction;
  };

  std::vector<Candidate> candidates_;
};

class LoopFolder {
 public:
  LoopFolder(const Columns& columns, const TraceSet& trace_set) : columns_(columns), trace_set_(trace_set) {
    Numbering<std::string_view> callers;
    for (const auto& column : columns) {
      const int number = static_cast<int>(items_.size());
      const int caller = callers.number_of(
          trace_set.caller_of(trace_set.runs[column.leader].at(column.event_refs[column.leader].front())));
      LoopItem& item = items_.emplace_back(LoopItem{
          .column = number,
          .structure =
              key_of(column.type, column.split, trace_set.type_of(column).is_message() ? caller : none),
          .columns = {number}});
      for (std::size_t run = 0; run < column.event_refs.size(); ++run)
        item.runs |= column.event_refs[run].empty() ? 0 : std::uint64_t{1} << run;
      summaries_.push_back(summarize_column(column, trace_set));
    }
  }

  std::vector<LoopItem> fold() && {
    for (const bool growing : {true, false}) {
      comparisons_ = 0;
      for (int period = 1;
           comparisons_ < max_comparisons && period <= max_body_length && 2 * period <= std::ssize(items_);
           ++period) {
        if (fold_all(period, growing)) period = 0;
      }
    }
    return std::move(items_);
  }

 private:
  std::span<const LoopItem> iteration_items(int start, int period, int iteration) const {
    return std::span(items_).subspan(start + iteration * period, period);
  }

  std::vector<int> columns_in(int start, int period, int iteration) const {
    std::vector<int> column_indices;
    for (const auto& item : iteration_items(start, period, iteration))
      column_indices.insert(column_indices.end(), item.columns.begin(), item.columns.end());
    comparisons_ += 8 + std::ssize(column_indices);
    return column_indices;
  }

  // Returns how many iterations from `start` form one loop, among the items before `end`.
  int count_iterations(int start, int end, int period, bool growing) const {
    const auto first = columns_in(start, period, 0);
    const auto role_of = [&](int column) { return trace_set_.type_of(columns_[column]).role; };
    if (role_of(first.front()) == Role::wait) return 1;
    if (growing && std::ranges::all_of(first, [&](int column) { return role_of(column) == Role::queue; }))
      return 1;
    // Messages that repeat more often on more ranks relay data from neighbour to neighbour.
    const bool is_relay =
        growing && std::ranges::all_of(first, [&](int column) {
          return trace_set_.type_of(columns_[column]).is_message() || role_of(column) == Role::wait;
        });
    std::vector<PeerTrend> trends;
    std::vector<double> ratios;
    auto previous_columns = first;
    bool is_steady = true;
    bool is_same = true;
    bool keeps_ratio = true;
    int iteration = 1;
    for (; start + (iteration + 1) * period <= end; ++iteration) {
      auto current_columns = columns_in(start, period, iteration);

      bool moves = false;
      for (std::size_t i = 0; i < current_columns.size(); ++i) {
        if (iteration == 1) trends.emplace_back(columns_[first[i]], growing);
        if (!trends[i].continues(columns_[current_columns[i]], iteration, trace_set_))
          return accepted_iterations(iteration, is_steady);
        const double ratio = size_ratio(summaries_[current_columns[i]], summaries_[previous_columns[i]]);
        if (iteration == 1) ratios.push_back(ratio);
        moves |= trends[i].moves();
        keeps_ratio &= is_near_one(ratio / ratios[i]);
        is_same &= is_near_one(size_ratio(summaries_[current_columns[i]], summaries_[first[i]])) &&
                   (growing || summaries_[current_columns[i]].ranks == summaries_[first[i]].ranks);
        if (!is_same && !growing) break;
      }
      if (growing ? !moves && !is_same && !keeps_ratio
                  : !is_same || runs_in(iteration_items(start, period, iteration)) !=
                                    runs_in(iteration_items(start, period, 0)))
        break;
      is_steady = moves || is_same || is_relay;
      previous_columns = std::move(current_columns);
    }
    return accepted_iterations(iteration, is_steady);
  }

  // Returns the number of iterations to accept. Any two sizes have a ratio, so a loop whose sizes change
  // needs a third iteration to show that the ratio is constant.
  static int accepted_iterations(int iterations, bool is_steady) {
    return is_steady || iterations > 2 ? iterations : 1;
  }

  // Returns the runs that join only the start of the first iteration. This happens to a run that has only the
  // last iterations of a loop, because the calls of all iterations look alike.
  std::uint64_t early_starters(int start, int period) const {
    const auto first = iteration_items(start, period, 0);
    return first.front().runs & ~runs_in(first.subspan((period + 1) / 2));
  }

  // Scores a candidate for a growing loop. The score is negative unless the runs differ in their number of
  // iterations, and each run has either the first or the last iterations. Otherwise the score is higher the
  // more cleanly the runs leave the loop between two iterations.
  int growth_score(int start, int period, int count) const {
    std::vector<std::uint64_t> present(count);
    std::uint64_t changed = 0;
    int mismatches = 0;
    for (int iteration = 0; iteration < count; ++iteration) {
      present[iteration] = runs_in(iteration_items(start, period, iteration));
      if (iteration == 0 && count > 2 && period > 1) present[0] &= ~early_starters(start, period);
      for (const auto& item : iteration_items(start, period, iteration))
        mismatches += std::popcount(present[iteration] ^ item.runs);
      const std::uint64_t changes = iteration == 0 ? 0 : present[iteration] ^ present[iteration - 1];
      if ((changes & changed) != 0) return -1;
      changed |= changes;
    }
    return changed == 0 ? -1 : std::max(0, 1000 * count - mismatches);
  }

  struct LoopRange {
    int start;
    int count;
  };

  // Finds the loops within a range of items whose structure repeats with the given period.
  void find_loops(int start, int end, int period, bool growing, std::vector<LoopRange>& loops) const {
    int last_change = growing ? none : end;
    for (int i = start; growing && i + period < end; ++i) {
      if (items_[i].runs != items_[i + period].runs) last_change = i;
    }
    while (start + 2 * period <= end && start <= last_change && comparisons_ < max_comparisons) {
      LoopRange best{start, count_iterations(start, end, period, growing)};
      int score = best.count < 2 ? -1 : growing ? growth_score(start, period, best.count) : 0;
      for (int other_start = start + 1; growing && score >= 0 && other_start < start + std::min(period, 64) &&
                                        other_start + 2 * period <= end;
           ++other_start) {
        const int count = count_iterations(other_start, end, period, true);
        if (const int other_score = count < 2 ? -1 : growth_score(other_start, period, count);
            other_score > score) {
          score = other_score;
          best = {other_start, count};
        }
      }
      const auto is_deep = [](const LoopItem& item) { return item.depth + 1 >= max_loop_depth; };
      if (score >= 0 && std::ranges::none_of(iteration_items(best.start, period, 0), is_deep)) {
        loops.push_back(best);
        start = best.start + best.count * period;
      } else {
        start += std::max(1, (best.count - 2) * period);
      }
    }
  }

  bool fold_all(int period, bool growing) {
    std::vector<LoopRange> loops;
    int end_of_last_loop = 0;
    for (int start = 0, i = 0; i + period <= std::ssize(items_); ++i) {
      if (i + period < std::ssize(items_) && items_[i].structure == items_[i + period].structure) continue;
      if (i - start >= period)
        find_loops(std::max(start, end_of_last_loop), i + period, period, growing, loops);
      if (!loops.empty()) end_of_last_loop = loops.back().start + loops.back().count * period;
      start = i + 1;
    }
    if (loops.empty()) return false;
    std::vector<LoopItem> folded;
    auto next = std::make_move_iterator(items_.begin());
    const auto first = next;
    for (const auto [start, count] : loops) {
      LoopItem loop{.grows = growing,
                    .structure = growing ? 0 : key_of(count),
                    .columns = columns_in(start, period, 0)};
      folded.insert(folded.end(), next, first + start);
      for (next = first + start; std::ssize(loop.iterations) < count; next += period)
        loop.runs |= runs_in(loop.iterations.emplace_back(next, next + period));
      for (const auto& item : loop.iterations.front()) {
        loop.structure = key_of(loop.structure, item.structure);
        loop.depth = std::max(loop.depth, item.depth + 1);
      }
      folded.push_back(std::move(loop));
    }
    folded.insert(folded.end(), next, first + std::ssize(items_));
    items_ = std::move(folded);
    return true;
  }

  const Columns& columns_;
  const TraceSet& trace_set_;
  std::vector<ColumnSummary> summaries_;
  std::vector<LoopItem> items_;
  mutable std::int64_t comparisons_ = 0;
};

}  // namespace

std::uint64_t runs_in(std::span<const LoopItem> items) {
  std::uint64_t runs = 0;
  for (const auto& item : items) runs |= item.runs;
  return runs;
}

std::vector<LoopItem> fold(const Columns& columns, const TraceSet& trace_set) {
  return LoopFolder(columns, trace_set).fold();
}

}  // namespace forerun::scale
