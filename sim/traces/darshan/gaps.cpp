#include "traces/darshan/gaps.hpp"

#include <algorithm>

#include "traces/darshan/times.hpp"

namespace forerun::traces::darshan {
namespace {

struct Gaps {
  Seconds before;   // before the rank's first call
  Seconds between;  // between its calls
  Seconds after;    // after its last call, or the whole run if it has none

  Seconds total() const { return before + between + after; }

  // Returns the gaps shortened to a total of `compute`. A rank waits after its own I/O, so the last gap is
  // shortened first and the first gap last.
  Gaps cut_to(Seconds compute) const {
    const Seconds first = std::min(before, compute);
    const Seconds middle = std::min(between, compute - first);
    return {first, middle, std::min(after, compute - first - middle)};
  }
};

class ThreadWriter {
 public:
  ThreadWriter(const Log& log, Calls& calls, Spool& spool) : log_(log), calls_(calls), spool_(spool) {
    if (!calls.modules.contains("MPI-IO")) exchanges_ = exchange_times(log);
  }

  GapTimes write(std::optional<Seconds> recorded_io) {
    const auto gaps = measure_gaps();
    const auto [minimum, maximum] = std::ranges::minmax(gaps, {}, &Gaps::total);
    // Reconstructed calls may overlap where the real ones did not, so the recorded I/O time bounds the
    // compute too. An I/O time beyond the run time is a sum over threads, and bounds nothing.
    const Seconds outside_io = log_.run_time - recorded_io.value_or(Seconds());
    const Seconds compute = calls_.is_reconstructed && outside_io > Seconds()
                                ? std::min(minimum.total(), outside_io)
                                : minimum.total();
    GapTimes times{.dropped = maximum.total() - compute, .recorded = maximum.total()};
    auto events = calls_.events.read();
    for (Rank rank = 0; rank < log_.ranks; ++rank)
      times.unexplained =
          std::max(times.unexplained, write_rank(rank, events, gaps[rank], gaps[rank].cut_to(compute)));
    return times;
  }

 private:
  // Iterates over a rank's events. Before each event, and with null for the end of the run, `visit` gets the
  // preceding gap in two parts. The second part is the rank's exchange time, which fills the first gaps after
  // MPI-IO opened a file.
  void for_each_gap(Rank rank, ExternalSorter<Event>::Reader& event, const auto& visit) const {
    auto exchange = exchanges_.empty() ? ExchangeTime() : exchanges_[rank];
    Seconds clock;
    const auto visit_gap_until = [&](Seconds time, const Event* next) {
      const Seconds delay =
          std::max(std::min(time - std::max(clock, exchange.from), exchange.length), Seconds());
      exchange.length -= delay;
      visit(std::max(time - clock - delay, Seconds()), delay, next);
    };
    for (; event && event->rank == rank; ++event) {
      visit_gap_until(event->start, &*event);
      clock = std::max({clock, event->start, event->end});
    }
    visit_gap_until(log_.run_time, nullptr);
  }

  static Seconds Gaps::*gap_member(const Event* next, bool is_first) {
    return next == nullptr ? &Gaps::after : is_first ? &Gaps::before : &Gaps::between;
  }

  std::vector<Gaps> measure_gaps() {
    std::vector<Gaps> gaps_by_rank(log_.ranks);
    auto events = calls_.events.read();
    for (Rank rank = 0; rank < log_.ranks; ++rank) {
      bool is_first = true;
      for_each_gap(rank, events, [&](Seconds gap, Seconds /*delay*/, const Event* next) {
        gaps_by_rank[rank].*gap_member(next, std::exchange(is_first, false)) += gap;
      });
    }
    return gaps_by_rank;
  }

  // The `kept` part of the `recorded` gaps becomes compute. The exchange time becomes fixed delays, whose sum
  // is returned. DXT has no opens, so the first use of a file counts as an open unless the log has counters.
  Seconds write_rank(Rank rank, ExternalSorter<Event>::Reader& events, const Gaps& recorded,
                     const Gaps& kept) {
    std::set<std::pair<const FileSet*, std::int64_t>> opened;
    Seconds delayed;
    bool is_first = true;
    for_each_gap(rank, events, [&](Seconds gap, Seconds delay, const Event* next) {
      const auto place = gap_member(next, std::exchange(is_first, false));
      const auto where = next != nullptr ? next->operation.where : Location();
      if (gap > Seconds() && kept.*place > Seconds())
        spool_.append(rank, {op::Compute{.time = gap * (kept.*place / recorded.*place)}, where});
      if (delay > Seconds()) spool_.append(rank, {op::Delay{delay, Category::io}, where});
      delayed += delay;
      if (next == nullptr) return;
      const auto* access = std::get_if<op::FileAccess>(&next->operation.action);
      if (access != nullptr && log_.counters.empty() && opened.emplace(access->files, access->index).second)
        spool_.append(rank, {op::FileMetadata{access->files, access->index}, where});
      spool_.append(rank, next->operation);
    });
    return delayed;
  }

  const Log& log_;
  Calls& calls_;
  Spool& spool_;
  std::vector<ExchangeTime> exchanges_;
};

}  // namespace

GapTimes write_threads(const Log& log, Calls& calls, std::optional<Seconds> recorded_io, Spool& spool) {
  return ThreadWriter(log, calls, spool).write(recorded_io);
}

}  // namespace forerun::traces::darshan
