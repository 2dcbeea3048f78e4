#include "engine/steady_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/arithmetic.hpp"

namespace forerun::engine {
namespace {

constexpr double tolerance = 0.001;

// A window has at least so many iterations, and so many of all threads together, which pay for the snapshot.
constexpr std::int64_t shortest_window = 8;
constexpr std::int64_t least_work = 2048;

// Positions among the counts.
constexpr std::size_t reads_at = 0;
constexpr std::size_t writes_at = 1;
constexpr std::size_t bytes_read_at = 6;
constexpr std::size_t bytes_written_at = 7;

constexpr std::size_t dirty_at = 5;  // among the backlogs

bool agree(double one, double other, double within) {
  return std::abs(one - other) <= within * std::abs(other);
}

RankThread::Account difference(const RankThread::Account& later, const RankThread::Account& earlier,
                               double factor) {
  RankThread::Account change{{},
                             (later.messages - earlier.messages) * factor,
                             (later.sent - earlier.sent) * factor,
                             (later.in_nccl - earlier.in_nccl) * factor};
  for (const auto category : Breakdown::categories)
    change.times[category] = (later.times[category] - earlier.times[category]) * factor;
  return change;
}

}  // namespace

SteadyState::SteadyState(JobContext& allocation, std::deque<RankThread>& threads)
    : allocation_(allocation),
      engine_(allocation.machine.engine),
      threads_(threads),
      running_(std::ssize(threads)) {
  const bool may_repeat = std::ranges::all_of(threads, &RankThread::is_ranks_own) &&
                          std::ranges::all_of(threads, &RankThread::listen_for_loop_periods);
  allocation.on_period_starts = [this, may_repeat](RankThread& thread) {
    auto& period_starts = thread.repeating()->period_starts;
    const auto skipped = iterations_;
    for (std::size_t at = 0; may_repeat && at < period_starts.size() && iterations_ == skipped; ++at)
      take(period_starts[at], thread);
    period_starts.clear();
  };
}

// Windows grow with the loop_period, so that a run that varies a little comes to average out.
bool SteadyState::starts_window(const LoopPeriod& loop_period) const {
  const auto shortest =
      divide_up(std::max(shortest_window, least_work / std::ssize(threads_)), loop_period.iterations);
  const auto growth = std::bit_floor(static_cast<std::uint64_t>(loop_period.periods_done / shortest)) / 4;
  return loop_period.periods_done %
             (shortest * std::max<std::int64_t>(static_cast<std::int64_t>(growth), 1)) ==
         0;
}

void SteadyState::take(const LoopPeriod& loop_period, RankThread& thread) {
  if (!starts_window(loop_period)) return;
  const auto& file_system = allocation_.machine.file_system;
  if (loop_period.advances_reads && file_system && file_system->has_caches()) return;
  auto& watch = watches_[loop_period.level];
  if (loop_period.serial > watch.serial)
    watch = {.serial = loop_period.serial, .passages = std::move(watch.passages)};
  if (loop_period.serial < watch.serial || watch.is_over) return;
  // A loop with jitter never gets to a second beat, and should cost no memory.
  if (loop_period.periods_done == 0 && watch.passages.empty() && std::ssize(threads_) > least_work) return;
  watch.passages.resize(threads_.size());
  note_passage(watch.passages[thread.rank()], loop_period.periods_done, thread);
  if (++watch.passed[loop_period.periods_done] < running_) return;
  watch.passed.erase(watch.passed.begin(), watch.passed.upper_bound(loop_period.periods_done));
  close_window(watch, loop_period);
}

void SteadyState::note_passage(Passage& passage, std::int64_t periods_done, const RankThread& thread) const {
  const auto memory = allocation_.gpu_memory.state_of(thread.rank());
  const bool follows = passage.periods_done >= 0 && periods_done > passage.periods_done;
  const double each = follows ? 1 / static_cast<double>(periods_done - passage.periods_done) : 0;
  passage = {periods_done,
             engine_.elapsed(),
             thread.account(),
             memory,
             follows && memory == passage.memory ? passage.same_memory + 1 : 0,
             (engine_.elapsed() - passage.time) * each,
             difference(thread.account(), passage.account, each)};
}

void SteadyState::close_window(Watch& watch, const LoopPeriod& loop_period) {
  const auto& file_system = allocation_.machine.file_system;
  const auto [dirty, filled, in_early_layouts] =
      file_system ? file_system->backlogs() : model::FileSystem::Backlogs();
  const auto [messages, requests, unmatched_receives] = allocation_.messaging.backlogs();
  auto& snapshots = watch.snapshots;
  if (snapshots.empty()) watch.began = engine_.now();
  if (snapshots.size() > windows) snapshots.pop_front();
  // What came before the loop does not repeat with it. A collective may have further rounds beyond the
  // horizon, and the loop may use up old messages or receives while it leaves as many of another kind.
  const bool is_clear = engine_.has_reached(std::exchange(watch.horizon, engine_.horizon())) &&
                        !allocation_.collectives.has_open_from(watch.began);
  const auto leftovers = allocation_.messaging.count_unmatched_from(watch.began);
  snapshots.push_back(
      {loop_period.periods_done,
       engine_.elapsed(),
       is_clear,
       counts(),
       {static_cast<double>(messages), static_cast<double>(leftovers), static_cast<double>(requests),
        static_cast<double>(unmatched_receives), static_cast<double>(allocation_.gpu_streams.backlog()),
        dirty.value(), filled.value(), in_early_layouts.value()}});
  if (snapshots.size() < windows) return;
  auto busy = busy_times();
  const Seconds pace = (engine_.elapsed() - snapshots.front().time) /
                       static_cast<double>(loop_period.periods_done - snapshots.front().periods_done);
  if (snapshots.size() > windows && is_steady(watch, pace) && has_met_all_targets(watch, loop_period))
    skip(watch, loop_period, pace, busy);
  watch.busy = std::move(busy);
}

bool SteadyState::is_steady(const Watch& watch, Seconds pace) const {
  const auto& all = watch.snapshots;
  const auto rate = [&](std::size_t window, const auto& figure) {
    return (figure(all[window + 1]) - figure(all[window])) /
           static_cast<double>(all[window + 1].periods_done - all[window].periods_done);
  };
  for (std::size_t window = 0; window < windows; ++window) {
    if (!all[window + 1].is_clear ||
        !agree(rate(window, [](const Snapshot& one) { return one.time.value(); }), pace.value(), tolerance))
      return false;
    for (std::size_t at = 0; at < counts_.size(); ++at) {
      const auto count = [&](const Snapshot& one) { return one.counts.at(at); };
      if (!agree(rate(window, count), rate(0, count), 1e-9)) return false;
    }
  }
  // Where threads pass at one instant, a backlog may waver. It must not go beyond where it has been.
  for (std::size_t at = 0; at < all.back().backlogs.size(); ++at) {
    const auto backlog = [&](const Snapshot& one) { return one.backlogs.at(at); };
    const auto [least, most] =
        std::ranges::minmax(std::ranges::subrange(all.begin(), all.end() - 1), {}, backlog);
    if (backlog(all.back()) < backlog(least) || backlog(all.back()) > backlog(most)) return false;
  }
  // Dirty data drains in batches, and those swings can hide a rise. They have to be small beside the writes.
  const auto dirty = [](const Snapshot& one) { return one.backlogs.at(dirty_at); };
  const auto [cleanest, dirtiest] = std::ranges::minmax(all, {}, dirty);
  const double written = all.back().counts.at(bytes_written_at) - all.front().counts.at(bytes_written_at);
  if (dirty(dirtiest) - dirty(cleanest) > written * tolerance) return false;
  return std::ranges::all_of(threads_, [&](const RankThread& thread) {
    const auto& passage = watch.passages[thread.rank()];
    return thread.has_finished() ||
           (passage.same_memory >= windows - 1 && agree(passage.pace.value(), pace.value(), tolerance));
  });
}

bool SteadyState::has_met_all_targets(const Watch& watch, const LoopPeriod& loop_period) const {
  const auto& file_system = allocation_.machine.file_system;
  if (!file_system) return true;
  std::vector<FileAdvance> advances;
  for (const auto& thread : threads_) {
    if (!thread.has_finished())
      std::ranges::copy(thread.repeating()->advances(loop_period), std::back_inserter(advances));
  }
  const auto& first = watch.snapshots.front();
  const auto& second = watch.snapshots[1];
  const auto change = [&](std::size_t at) { return second.counts.at(at) - first.counts.at(at); };
  return file_system->is_representative({std::move(advances), second.periods_done - first.periods_done,
                                         second.time - first.time, change(reads_at) + change(writes_at),
                                         Bytes(change(bytes_read_at) + change(bytes_written_at))});
}

void SteadyState::skip(Watch& watch, const LoopPeriod& loop_period, Seconds pace, const BusyTimes& busy) {
  auto periods = std::numeric_limits<std::int64_t>::max();
  for (const auto& thread : threads_) {
    if (!thread.has_finished()) periods = std::min(periods, thread.repeating()->periods_left(loop_period));
  }
  watch.is_over = true;
  if (periods == 0) return;

  const auto times = static_cast<double>(periods);
  for (auto& thread : threads_) {
    if (thread.has_finished()) continue;
    const auto& passage = watch.passages[thread.rank()];
    auto more = difference(passage.gain, {}, times);
    for (const auto category : Breakdown::categories)
      more.times[category] =
          passage.pace > Seconds() ? more.times[category] * (pace / passage.pace) : Seconds();
    thread.add(more);
    thread.repeating()->skip(loop_period, periods);
  }
  engine_.skip(pace * times);
  iterations_ += times * static_cast<double>(loop_period.iterations);

  const auto& last = watch.snapshots.back();
  const auto& before = watch.snapshots[windows - 1];
  const double factor = times / static_cast<double>(last.periods_done - before.periods_done);
  for (std::size_t at = 0; at < counts_.size(); ++at)
    counts_.at(at) += (last.counts.at(at) - before.counts.at(at)) * factor;
  for (const auto& [parameter, now] : busy) {
    busy_[parameter].first += (now.first - watch.busy[parameter].first) * factor;
    busy_[parameter].second += (now.second - watch.busy[parameter].second) * factor;
  }
  for (auto inner = watches_.upper_bound(loop_period.level); inner != watches_.end(); ++inner)
    inner->second.is_over = true;
}

SteadyState::Counts SteadyState::counts() const {
  const auto& file_system = allocation_.machine.file_system;
  const auto io = file_system ? file_system->counts() : IoCounts();
  const auto whole = [](std::int64_t count) { return static_cast<double>(count); };
  Counts all{whole(io.data_reads),
             whole(io.data_writes),
             whole(io.metadata_calls),
             whole(allocation_.gpu_memory.use().driver_calls),
             whole(allocation_.stray_waits.count),
             whole(allocation_.file_calls_as_recorded),
             io.data_bytes_read.value(),
             io.data_bytes_written.value(),
             io.bytes_wanted.value(),
             io.bytes_fetched.value()};
  std::ranges::transform(all, counts_, all.begin(), std::plus());
  return all;
}

SteadyState::BusyTimes SteadyState::busy_times() const {
  auto bottlenecks = allocation_.machine.bottlenecks();
  std::ranges::move(allocation_.bottlenecks(), std::back_inserter(bottlenecks));
  add_to(bottlenecks);
  BusyTimes most;
  for (const auto& [resource, busy, in_turn] : bottlenecks) {
    auto& known = most[resource.parameter];
    known = {std::max(known.first, busy), std::max(known.second, in_turn)};
  }
  return most;
}

void SteadyState::add_to(std::vector<Bottleneck>& bottlenecks) const {
  for (auto& [resource, busy, in_turn] : bottlenecks) {
    const auto more = busy_.find(resource.parameter);
    if (more == busy_.end() || busy == Seconds()) continue;
    busy = std::min(busy + more->second.first, engine_.elapsed());
    in_turn += more->second.second;
  }
}

void SteadyState::add_to(Result& result) const {
  if (iterations_ == 0) return;
  auto& io = result.io;
  const auto* more = counts_.begin();
  for (auto* count : {&io.data_reads, &io.data_writes, &io.metadata_calls, &result.allocations.driver_calls,
                      &allocation_.stray_waits.count, &allocation_.file_calls_as_recorded})
    *count += std::llround(*more++);
  for (auto* bytes : {&io.data_bytes_read, &io.data_bytes_written, &io.bytes_wanted, &io.bytes_fetched})
    *bytes += Bytes(std::round(*more++));
  result.skipped = engine_.skipped();
  result.notes.push_back({fmt::format("A steady state stands for {} of this time, which was not simulated "
                                      "step by step; --exact never skips.",
                                      to_string(result.skipped)),
                          tolerance});
}

}  // namespace forerun::engine
