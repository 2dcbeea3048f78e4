#include "traces/darshan/gaps.hpp"

#include <algorithm>
#include <numeric>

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

// Returns the times at which long and dense bursts have all ended, except the last.
std::vector<Seconds> ends_of_phases(std::vector<Burst> bursts, Seconds run_time) {
  constexpr double shortest_share = 0.02;
  std::erase_if(bursts, [&](const Burst& burst) {
    return burst.busy < (burst.end - burst.start) / 2 || burst.end - burst.start <= run_time * shortest_share;
  });
  std::ranges::sort(bursts, {}, &Burst::start);
  std::vector<Seconds> ends;
  for (const auto& burst : bursts) {
    if (ends.empty() || burst.start > ends.back()) ends.push_back(burst.end);
    ends.back() = std::max(ends.back(), burst.end);
  }
  if (!ends.empty()) ends.pop_back();
  return ends;
}

class ThreadWriter {
 public:
  ThreadWriter(const Log& log, Calls& calls, Recording& recording)
      : log_(log),
        calls_(calls),
        recording_(recording),
        exchanges_(exchange_times(log, calls)),
        phase_ends_(ends_of_phases(calls.bursts, log.run_time)) {}

  GapTimes write(std::optional<Seconds> recorded_io) {
    const auto gaps = measure_gaps();
    GapTimes times;
    std::vector<Seconds> compute(phase_ends_.size() + 1, Seconds::infinite());
    for (const auto& of_rank : gaps) {
      Seconds total;
      for (std::size_t phase = 0; phase < compute.size(); ++phase) {
        compute[phase] = std::min(compute[phase], of_rank[phase].total());
        total += of_rank[phase].total();
      }
      times.recorded = std::max(times.recorded, total);
    }
    times.compute = std::accumulate(compute.begin(), compute.end(), Seconds());
    // Reconstructed calls may overlap where the real ones did not, so the recorded I/O time bounds the
    // compute too. An I/O time beyond the run time is a sum over threads, and bounds nothing.
    if (const Seconds outside_io = log_.run_time - recorded_io.value_or(Seconds());
        calls_.is_reconstructed && outside_io > Seconds() && outside_io < times.compute) {
      for (auto& time : compute) time = time * (outside_io / times.compute);
      times.compute = outside_io;
    }
    times.dropped = times.recorded - times.compute;
    auto events = calls_.events.read();
    for (Rank rank = 0; rank < log_.ranks; ++rank)
      times.unexplained = std::max(times.unexplained, write_rank(rank, events, gaps[rank], compute));
    return times;
  }

 private:
  // The time before an event, or before the end of a phase.
  struct Gap {
    std::size_t phase;
    Seconds Gaps::*place;
    Seconds length;
    Seconds delay;      // the rank's exchange time, which fills the first gaps after a library opened a file
    const Event* next;  // null at the end of the phase
  };

  void for_each_gap(Rank rank, ExternalSorter<Event>::Reader& event, const auto& visit) const {
    auto exchange = exchanges_.empty() ? ExchangeTime() : exchanges_[rank];
    Seconds clock;
    for (std::size_t phase = 0; phase <= phase_ends_.size(); ++phase) {
      const bool is_last = phase == phase_ends_.size();
      const Seconds end = is_last ? log_.run_time : phase_ends_[phase];
      const auto visit_gap_until = [&](Seconds time, Seconds Gaps::*place, const Event* next) {
        const Seconds delay =
            std::max(std::min(time - std::max(clock, exchange.from), exchange.length), Seconds());
        exchange.length -= delay;
        visit(Gap{phase, place, std::max(time - clock - delay, Seconds()), delay, next});
        clock = std::max(clock, time);
      };
      for (auto place = &Gaps::before; event && event->rank == rank && (is_last || event->start <= end);
           ++event) {
        visit_gap_until(event->start, std::exchange(place, &Gaps::between), &*event);
        clock = std::max(clock, event->end);
      }
      visit_gap_until(end, &Gaps::after, nullptr);
    }
  }

  // By rank and phase.
  std::vector<std::vector<Gaps>> measure_gaps() {
    std::vector gaps(log_.ranks, std::vector<Gaps>(phase_ends_.size() + 1));
    auto events = calls_.events.read();
    for (Rank rank = 0; rank < log_.ranks; ++rank)
      for_each_gap(rank, events, [&](const Gap& gap) { gaps[rank][gap.phase].*gap.place += gap.length; });
    return gaps;
  }

  // The `recorded` gaps are cut to the phase's `compute`. The exchange time becomes fixed delays, whose sum
  // is returned. DXT has no opens, so the first use of a file counts as an open unless the log has counters.
  Seconds write_rank(Rank rank, ExternalSorter<Event>::Reader& events, const std::vector<Gaps>& recorded,
                     const std::vector<Seconds>& compute) {
    std::set<std::pair<const FileSet*, std::int64_t>> opened;
    Seconds delayed;
    for_each_gap(rank, events, [&](const Gap& gap) {
      const auto& [phase, place, length, delay, next] = gap;
      const auto append = [&, where = next != nullptr ? next->operation.where
                                                      : Location()](const Operation::Action& action) {
        recording_.spool.append(rank, {action, where});
      };
      if (const Seconds kept = recorded[phase].cut_to(compute[phase]).*place;
          length > Seconds() && kept > Seconds())
        append(op::Compute{.time = length * (kept / recorded[phase].*place)});
      if (delay > Seconds()) append(op::Delay{delay, Category::io});
      delayed += delay;
      if (next == nullptr) {
        if (phase < phase_ends_.size()) append(op::Collective{&recording_.world()});
        return;
      }
      auto action = next->operation.action;
      if (auto* view = std::get_if<op::ViewAccess>(&action)) view->shape = next->view;
      const auto* access = std::get_if<op::FileAccess>(&action);
      if (access != nullptr && log_.counters.empty() && opened.emplace(access->files, access->index).second)
        append(op::FileMetadata{access->files, access->index});
      append(action);
    });
    return delayed;
  }

  const Log& log_;
  Calls& calls_;
  Recording& recording_;
  std::vector<ExchangeTime> exchanges_;
  std::vector<Seconds> phase_ends_;
};

}  // namespace

GapTimes write_threads(const Log& log, Calls& calls, std::optional<Seconds> recorded_io,
                       Recording& recording) {
  return ThreadWriter(log, calls, recording).write(recorded_io);
}

}  // namespace forerun::traces::darshan
