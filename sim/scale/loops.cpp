#include "scale/loops.hpp"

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

// The properties of a column, besides its peers, that must agree between the rounds of a loop.
struct ColumnSummary {
  std::uint64_t ranks = 0;
  double size = 0;
};

ColumnSummary summary_of(const Column& column, const TraceSet& trace_set) {
  const EventType& type = trace_set.type_of(column);
  const auto& places = column.places[column.leader];
  ColumnSummary summary;
  for (const EventRef place : places) {
    if (type.role == Role::wait) break;
    if (type.role != Role::irregular) summary.ranks = key_of(summary.ranks, place.rank);
    const auto& amounts = trace_set.runs[column.leader].at(place).amounts;
    const double size = type.action == "kernel" ? amounts[0] * 1e12 + amounts[1] + amounts[2] : amounts[0];
    summary.size += size / static_cast<double>(places.size());
  }
  return summary;
}

double ratio_of(const ColumnSummary& later, const ColumnSummary& earlier) {
  return (later.size + 1) / (earlier.size + 1);
}

bool is_near_one(double ratio) {
  return ratio < similar_size_ratio && ratio * similar_size_ratio > 1;
}

// Tracks the peer rules that explain one position of a loop's body in all rounds so far.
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

  bool continues(const Column& column, int round, const TraceSet& trace_set) {
    if (column.peers.empty()) return true;
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      const auto peer = candidate.first.after(candidate.progression, candidate.direction * round);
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
          trace_set.caller_of(trace_set.runs[column.leader].at(column.places[column.leader].front())));
      LoopItem& item = items_.emplace_back(LoopItem{
          .column = number,
          .structure =
              key_of(column.type, column.split, trace_set.type_of(column).is_message() ? caller : none),
          .columns = {number}});
      for (std::size_t run = 0; run < column.places.size(); ++run)
        item.runs |= column.places[run].empty() ? 0 : std::uint64_t{1} << run;
      summaries_.push_back(summary_of(column, trace_set));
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
  std::span<const LoopItem> round_at(int start, int period, int round) const {
    return std::span(items_).subspan(start + round * period, period);
  }

  std::vector<int> columns_in(int start, int period, int round) const {
    std::vector<int> all;
    for (const auto& item : round_at(start, period, round))
      all.insert(all.end(), item.columns.begin(), item.columns.end());
    comparisons_ += 8 + std::ssize(all);
    return all;
  }

  // Returns how many rounds from `start` form one loop, among the items before `end`.
  int count_rounds(int start, int end, int period, bool growing) const {
    const auto first = columns_in(start, period, 0);
    const auto role_of = [&](int column) { return trace_set_.type_of(columns_[column]).role; };
    if (role_of(first.front()) == Role::wait) return 1;
    if (growing && std::ranges::all_of(first, [&](int column) { return role_of(column) == Role::irregular; }))
      return 1;
    // Messages that repeat more often on more ranks relay data from neighbour to neighbour.
    const bool is_relay =
        growing && std::ranges::all_of(first, [&](int column) {
          return trace_set_.type_of(columns_[column]).is_message() || role_of(column) == Role::wait;
        });
    std::vector<PeerTrend> trends;
    std::vector<double> ratios;
    auto before = first;
    bool is_steady = true;
    bool is_same = true;
    bool keeps_ratio = true;
    int round = 1;
    for (; start + (round + 1) * period <= end; ++round) {
      auto now = columns_in(start, period, round);

      bool moves = false;
      for (std::size_t i = 0; i < now.size(); ++i) {
        if (round == 1) trends.emplace_back(columns_[first[i]], growing);
        if (!trends[i].continues(columns_[now[i]], round, trace_set_))
          return accepted_rounds(round, is_steady);
        const double ratio = ratio_of(summaries_[now[i]], summaries_[before[i]]);
        if (round == 1) ratios.push_back(ratio);
        moves |= trends[i].moves();
        keeps_ratio &= is_near_one(ratio / ratios[i]);
        is_same &= is_near_one(ratio_of(summaries_[now[i]], summaries_[first[i]])) &&
                   (growing || summaries_[now[i]].ranks == summaries_[first[i]].ranks);
        if (!is_same && !growing) break;
      }
      if (growing
              ? !moves && !is_same && !keeps_ratio
              : !is_same || runs_in(round_at(start, period, round)) != runs_in(round_at(start, period, 0)))
        break;
      is_steady = moves || is_same || is_relay;
      before = std::move(now);
    }
    return accepted_rounds(round, is_steady);
  }

  // Returns the number of rounds to accept. Any two sizes have a ratio, so a loop whose sizes change needs a
  // third round to show that the ratio is constant.
  static int accepted_rounds(int rounds, bool is_steady) { return is_steady || rounds > 2 ? rounds : 1; }

  // Returns the runs that join only the start of the first round. A run that has only the last rounds of a
  // loop does so, because the calls look alike.
  std::uint64_t early_starters(int start, int period) const {
    const auto first = round_at(start, period, 0);
    return first.front().runs & ~runs_in(first.subspan((period + 1) / 2));
  }

  // Scores a candidate for a growing loop. The score is negative unless the runs differ in their number of
  // rounds, and each run has either the first or the last rounds. Otherwise the score is higher the more
  // cleanly the runs leave the loop between two rounds.
  int growth_score(int start, int period, int count) const {
    std::vector<std::uint64_t> present(count);
    std::uint64_t changed = 0;
    int mismatches = 0;
    for (int round = 0; round < count; ++round) {
      present[round] = runs_in(round_at(start, period, round));
      if (round == 0 && count > 2 && period > 1) present[0] &= ~early_starters(start, period);
      for (const auto& item : round_at(start, period, round))
        mismatches += std::popcount(present[round] ^ item.runs);
      const std::uint64_t changes = round == 0 ? 0 : present[round] ^ present[round - 1];
      if ((changes & changed) != 0) return -1;
      changed |= changes;
    }
    return changed == 0 ? -1 : std::max(0, 1000 * count - mismatches);
  }

  struct Found {
    int start;
    int count;
  };

  // Finds the loops within a range of items whose structure repeats with the given period.
  void find_loops(int start, int end, int period, bool growing, std::vector<Found>& found) const {
    int last_change = growing ? none : end;
    for (int i = start; growing && i + period < end; ++i) {
      if (items_[i].runs != items_[i + period].runs) last_change = i;
    }
    while (start + 2 * period <= end && start <= last_change && comparisons_ < max_comparisons) {
      Found best{start, count_rounds(start, end, period, growing)};
      int score = best.count < 2 ? -1 : growing ? growth_score(start, period, best.count) : 0;
      for (int other = start + 1;
           growing && score >= 0 && other < start + std::min(period, 64) && other + 2 * period <= end;
           ++other) {
        const int count = count_rounds(other, end, period, true);
        if (const int other_score = count < 2 ? -1 : growth_score(other, period, count);
            other_score > score) {
          score = other_score;
          best = {other, count};
        }
      }
      const auto is_deep = [](const LoopItem& item) { return item.depth + 1 >= max_loop_depth; };
      if (score >= 0 && std::ranges::none_of(round_at(best.start, period, 0), is_deep)) {
        found.push_back(best);
        start = best.start + best.count * period;
      } else {
        start += std::max(1, (best.count - 2) * period);
      }
    }
  }

  bool fold_all(int period, bool growing) {
    std::vector<Found> found;
    int taken = 0;
    for (int start = 0, i = 0; i + period <= std::ssize(items_); ++i) {
      if (i + period < std::ssize(items_) && items_[i].structure == items_[i + period].structure) continue;
      if (i - start >= period) find_loops(std::max(start, taken), i + period, period, growing, found);
      if (!found.empty()) taken = found.back().start + found.back().count * period;
      start = i + 1;
    }
    if (found.empty()) return false;
    std::vector<LoopItem> folded;
    auto next = std::make_move_iterator(items_.begin());
    const auto first = next;
    for (const auto [start, count] : found) {
      LoopItem loop{.grows = growing,
                    .structure = growing ? 0 : key_of(count),
                    .columns = columns_in(start, period, 0)};
      folded.insert(folded.end(), next, first + start);
      for (next = first + start; std::ssize(loop.rounds) < count; next += period)
        loop.runs |= runs_in(loop.rounds.emplace_back(next, next + period));
      for (const auto& item : loop.rounds.front()) {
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
