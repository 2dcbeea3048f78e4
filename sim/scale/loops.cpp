#include "scale/loops.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"

namespace forerun::scale {
namespace {

using Role = Form::Role;

constexpr int longest_body = 2000;
// Limits the number of columns compared. A long sequence of similar calls that never repeats exactly would
// otherwise take quadratic time.
constexpr std::int64_t most_effort = 50'000'000;
constexpr double like_size = 1.25;

// The properties of a column, besides its peers, that must agree between the rounds of a loop.
struct Outline {
  std::uint64_t ranks = 0;
  double size = 0;
};

Outline outline_of(const Column& column, const Evidence& evidence) {
  const Form& form = evidence.form_of(column);
  const auto& places = column.places[column.leader];
  Outline outline;
  for (const Place place : places) {
    if (form.role == Role::wait) break;
    if (form.role != Role::burst) outline.ranks = key_of(outline.ranks, place.rank);
    const auto& amounts = evidence.runs[column.leader].at(place).amounts;
    const double size = form.verb == "kernel" ? amounts[0] * 1e12 + amounts[1] + amounts[2] : amounts[0];
    outline.size += size / static_cast<double>(places.size());
  }
  return outline;
}

double ratio_of(const Outline& later, const Outline& earlier) {
  return (later.size + 1) / (earlier.size + 1);
}

bool is_near_one(double ratio) {
  return ratio < like_size && ratio * like_size > 1;
}

// Tracks the peer rules that explain one position of a loop's body in all rounds so far.
class Trend {
 public:
  Trend(const Column& first, bool may_move) {
    for (const Peer& peer : first.peers) {
      courses_.push_back({peer, Progression::constant, 1});
      for (const int way : {1, -1}) {
        if (may_move)
          courses_.insert(courses_.end(),
                          {{peer, Progression::doubling, way}, {peer, Progression::counting, way}});
      }
    }
  }

  bool goes_on(const Column& column, int round, const Evidence& evidence) {
    if (column.peers.empty()) return true;
    std::erase_if(courses_, [&](const Way& course) {
      const auto peer = course.first.after(course.progression, course.direction * round);
      return !peer || !evidence.explains(*peer, column);
    });
    return !courses_.empty();
  }

  bool moves() const {
    return !courses_.empty() && std::ranges::count(courses_, Progression::constant, &Way::progression) == 0;
  }

 private:
  struct Way {
    Peer first;
    Progression progression;
    int direction;
  };

  std::vector<Way> courses_;
};

class Folder {
 public:
  Folder(const Columns& columns, const Evidence& evidence) : columns_(columns), evidence_(evidence) {
    Numbering<std::string_view> callers;
    for (const auto& column : columns) {
      const int number = static_cast<int>(items_.size());
      const int caller = callers.number_of(
          evidence.caller_of(evidence.runs[column.leader].at(column.places[column.leader].front())));
      Item& item =
          items_.emplace_back(Item{.column = number,
                                   .structure = key_of(column.form, column.split,
                                                       evidence.form_of(column).is_message() ? caller : none),
                                   .columns = {number}});
      for (std::size_t run = 0; run < column.places.size(); ++run)
        item.runs |= column.places[run].empty() ? 0 : std::uint64_t{1} << run;
      outlines_.push_back(outline_of(column, evidence));
    }
  }

  std::vector<Item> fold() && {
    for (const bool growing : {true, false}) {
      effort_ = 0;
      for (int period = 1;
           effort_ < most_effort && period <= longest_body && 2 * period <= std::ssize(items_); ++period) {
        if (fold_all(period, growing)) period = 0;
      }
    }
    return std::move(items_);
  }

 private:
  std::span<const Item> round_at(int start, int period, int round) const {
    return std::span(items_).subspan(start + round * period, period);
  }

  std::vector<int> columns_in(int start, int period, int round) const {
    std::vector<int> all;
    for (const auto& item : round_at(start, period, round))
      all.insert(all.end(), item.columns.begin(), item.columns.end());
    effort_ += 8 + std::ssize(all);
    return all;
  }

  // Returns how many rounds from `start` form one loop, among the items before `end`.
  int count_rounds(int start, int end, int period, bool growing) const {
    const auto first = columns_in(start, period, 0);
    const auto role_of = [&](int column) { return evidence_.form_of(columns_[column]).role; };
    if (role_of(first.front()) == Role::wait) return 1;
    if (growing && std::ranges::all_of(first, [&](int column) { return role_of(column) == Role::burst; }))
      return 1;
    // Messages that repeat more often on more ranks relay data from neighbour to neighbour.
    const bool is_relay =
        growing && std::ranges::all_of(first, [&](int column) {
          return evidence_.form_of(columns_[column]).is_message() || role_of(column) == Role::wait;
        });
    std::vector<Trend> trends;
    std::vector<double> ratios;
    auto before = first;
    bool is_steady = true;
    bool is_same = true;
    bool keeps_ratio = true;
    int round = 1;
    for (; start + (round + 1) * period <= end; ++round) {
      auto now = columns_in(start, period, round);

      bool moves = false;
      for (std::size_t at = 0; at < now.size(); ++at) {
        if (round == 1) trends.emplace_back(columns_[first[at]], growing);
        if (!trends[at].goes_on(columns_[now[at]], round, evidence_)) return settled(round, is_steady);
        const double ratio = ratio_of(outlines_[now[at]], outlines_[before[at]]);
        if (round == 1) ratios.push_back(ratio);
        moves |= trends[at].moves();
        keeps_ratio &= is_near_one(ratio / ratios[at]);
        is_same &= is_near_one(ratio_of(outlines_[now[at]], outlines_[first[at]])) &&
                   (growing || outlines_[now[at]].ranks == outlines_[first[at]].ranks);
        if (!is_same && !growing) break;
      }
      if (growing
              ? !moves && !is_same && !keeps_ratio
              : !is_same || runs_in(round_at(start, period, round)) != runs_in(round_at(start, period, 0)))
        break;
      is_steady = moves || is_same || is_relay;
      before = std::move(now);
    }
    return settled(round, is_steady);
  }

  // Returns the number of rounds to accept. Any two sizes have a ratio, so a loop whose sizes change needs a
  // third round to show that the ratio is constant.
  static int settled(int rounds, bool is_steady) { return is_steady || rounds > 2 ? rounds : 1; }

  // Returns the runs that join only the start of the first round. A run that has only the last rounds of a
  // loop does so, because the calls look alike.
  std::uint64_t early_starters(int start, int period) const {
    const auto first = round_at(start, period, 0);
    return first.front().runs & ~runs_in(first.subspan((period + 1) / 2));
  }

  // Scores a candidate for a growing loop. The score is negative unless the runs differ in their number of
  // rounds, and each run has either the first or the last rounds. Otherwise the score is higher the more
  // cleanly the runs leave the loop between two rounds.
  int merit_of_growth(int start, int period, int count) const {
    std::vector<std::uint64_t> present(count);
    std::uint64_t changed = 0;
    int ragged = 0;
    for (int round = 0; round < count; ++round) {
      present[round] = runs_in(round_at(start, period, round));
      if (round == 0 && count > 2 && period > 1) present[0] &= ~early_starters(start, period);
      for (const auto& item : round_at(start, period, round))
        ragged += std::popcount(present[round] ^ item.runs);
      const std::uint64_t changes = round == 0 ? 0 : present[round] ^ present[round - 1];
      if ((changes & changed) != 0) return -1;
      changed |= changes;
    }
    return changed == 0 ? -1 : std::max(0, 1000 * count - ragged);
  }

  struct Found {
    int start;
    int count;
  };

  // Finds the loops within a range of items whose structure repeats with the given period.
  void find_loops(int start, int end, int period, bool growing, std::vector<Found>& found) const {
    int last_change = growing ? none : end;
    for (int at = start; growing && at + period < end; ++at) {
      if (items_[at].runs != items_[at + period].runs) last_change = at;
    }
    while (start + 2 * period <= end && start <= last_change && effort_ < most_effort) {
      Found best{start, count_rounds(start, end, period, growing)};
      int merit = best.count < 2 ? -1 : growing ? merit_of_growth(start, period, best.count) : 0;
      for (int other = start + 1;
           growing && merit >= 0 && other < start + std::min(period, 64) && other + 2 * period <= end;
           ++other) {
        const int count = count_rounds(other, end, period, true);
        if (const int rival = count < 2 ? -1 : merit_of_growth(other, period, count); rival > merit) {
          merit = rival;
          best = {other, count};
        }
      }
      const auto is_deep = [](const Item& item) { return item.depth + 1 >= deepest_nest; };
      if (merit >= 0 && std::ranges::none_of(round_at(best.start, period, 0), is_deep)) {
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
    for (int start = 0, at = 0; at + period <= std::ssize(items_); ++at) {
      if (at + period < std::ssize(items_) && items_[at].structure == items_[at + period].structure) continue;
      if (at - start >= period) find_loops(std::max(start, taken), at + period, period, growing, found);
      if (!found.empty()) taken = found.back().start + found.back().count * period;
      start = at + 1;
    }
    if (found.empty()) return false;
    std::vector<Item> folded;
    auto next = std::make_move_iterator(items_.begin());
    const auto first = next;
    for (const auto [start, count] : found) {
      Item loop{.grows = growing,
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
  const Evidence& evidence_;
  std::vector<Outline> outlines_;
  std::vector<Item> items_;
  mutable std::int64_t effort_ = 0;
};

}  // namespace

std::uint64_t runs_in(std::span<const Item> items) {
  std::uint64_t runs = 0;
  for (const auto& item : items) runs |= item.runs;
  return runs;
}

std::vector<Item> fold(const Columns& columns, const Evidence& evidence) {
  return Folder(columns, evidence).fold();
}

}  // namespace forerun::scale
