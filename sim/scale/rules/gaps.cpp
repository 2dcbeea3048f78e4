// Assigns waits and compute to columns. A rank that skips some columns, such as a rank on an edge of the
// grid, could wait or compute anywhere between two of its own columns. Such a rank waits and computes at the
// same columns as the ranks that skip nothing.
#include <algorithm>

#include "scale/rules/columns.hpp"

namespace forerun::scale {
namespace {

struct Cursor {
  int event = 0;
  std::size_t work = 0;
  std::multimap<int, int> posted;  // the event that follows a request's wait, and the request's column

  bool must_wait() const { return !posted.empty() && posted.begin()->first <= event; }
};

class GapFiller {
 public:
  explicit GapFiller(const TraceSet& trace_set) : trace_set_(trace_set) {
    for (const auto& run : trace_set.runs) cursors_.emplace_back(run.ranks());
  }

  Columns fill(Columns columns) && {
    for (auto& column : columns) {
      const auto must_wait = [&](EventRef place) { return cursors_[column.leader][place.rank].must_wait(); };
      if (std::ranges::any_of(column.event_refs[column.leader], must_wait)) add_wait(column);
      add(std::move(column));
    }
    return std::move(filled_);
  }

 private:
  void add_wait(const Column& next) {
    Column wait{trace_set_.symbols.event_types.number_of({EventType::Role::wait, "wait"}), 0, next.leader};
    wait.event_refs.resize(cursors_.size());
    for (int run = 0; run <= next.leader; ++run) {
      for (Rank rank = 0; rank < std::ssize(cursors_[run]); ++rank) {
        if (cursors_[run][rank].must_wait())
          wait.event_refs[run].push_back({rank, cursors_[run][rank].event});
      }
    }
    assign_work(wait, true);
    for (int run = 0; run <= next.leader; ++run) {
      for (const EventRef place : wait.event_refs[run]) {
        Cursor& cursor = cursors_[run][place.rank];
        for (; cursor.must_wait(); cursor.posted.erase(cursor.posted.begin())) {
          const int poster = cursor.posted.begin()->second;
          if (run == next.leader && std::ranges::count(wait.awaited, poster) == 0)
            wait.awaited.push_back(poster);
        }
      }
    }
    filled_.push_back(std::move(wait));
  }

  void add(Column column) {
    assign_work(column, false);
    for (std::size_t run = 0; run < cursors_.size(); ++run) {
      for (const EventRef place : column.event_refs[run]) {
        Cursor& cursor = cursors_[run][place.rank];
        cursor.posted.erase(cursor.posted.begin(), cursor.posted.upper_bound(cursor.event++));
        if (const int before = trace_set_.runs[run].at(place).awaited_before; before != none)
          cursor.posted.emplace(before, filled_.size());
      }
    }
    filled_.push_back(std::move(column));
  }

  // Takes the compute that a rank has left before its next wait or event, up to a limit on its weight.
  Work take_compute(std::size_t run, Rank rank, bool stops_at_wait, double limit) {
    Cursor& cursor = cursors_[run][rank];
    const auto& intervals = trace_set_.runs[run].rank_traces[rank].work;
    Work taken;
    for (; cursor.work < intervals.size(); taken.add(intervals[cursor.work++])) {
      const Work& work = intervals[cursor.work];
      if (work.before > cursor.event || (stops_at_wait && work.follows_wait && cursor.must_wait()) ||
          taken.weight() + work.weight() > limit)
        break;
    }
    return taken;
  }

  void assign_work(Column& column, bool is_wait) {
    column.work.resize(cursors_.size());
    for (std::size_t run = 0; run < cursors_.size(); ++run) {
      if (column.event_refs[run].empty()) continue;
      std::vector<Work> by_rank(cursors_[run].size());
      std::vector<double> weights;
      for (const EventRef place : column.event_refs[run]) {
        by_rank[place.rank] = take_compute(run, place.rank, is_wait, std::numeric_limits<double>::infinity());
        weights.push_back(by_rank[place.rank].weight());
      }
      const auto median = weights.begin() + std::ssize(weights) / 2;
      std::ranges::nth_element(weights, median);
      for (Rank rank = 0; rank < std::ssize(by_rank); ++rank) {
        constexpr double similar_ratio = 1.6;
        by_rank[rank].add(take_compute(run, rank, true, similar_ratio * *median));
        if (by_rank[rank].weight() > 0) column.work[run].emplace_back(rank, by_rank[rank]);
      }
    }
  }

  const TraceSet& trace_set_;
  std::vector<std::vector<Cursor>> cursors_;
  Columns filled_;
};

}  // namespace

Columns with_waits_and_work(Columns columns, const TraceSet& trace_set) {
  return GapFiller(trace_set).fill(std::move(columns));
}

}  // namespace forerun::scale
