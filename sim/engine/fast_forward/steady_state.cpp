#include "engine/fast_forward/steady_state.hpp"

#include <bit>
#include <limits>

#include "core/arithmetic.hpp"

namespace forerun::engine {
namespace {

// An interval has at least this many iterations in each thread, and this many in all threads together. That
// keeps the cost of the snapshots small.
constexpr std::int64_t min_iterations = 8;
constexpr std::int64_t min_total_iterations = 2048;
constexpr double max_slack = 0.02;

bool is_within_tolerance(double one, double other, double within) {
  return std::abs(one - other) <= within * std::abs(other);
}

}  // namespace

SteadyState::SteadyState(JobCopy& job)
    : job_(job),
      slack_(std::min(job.facts.scaling_error.value_or(0) / 5, max_slack)),
      models_(job.all_models()),
      running_threads_(std::ssize(job.threads)) {}

// Intervals grow as the loop goes on, so that small variations eventually average out.
bool SteadyState::starts_interval(const LoopPeriod& period) const {
  const auto shortest =
      divide_up(std::max(min_iterations, min_total_iterations / job_.placement.ranks()), period.iterations);
  const auto growth = std::bit_floor(static_cast<std::uint64_t>(period.periods_done / shortest)) / 4;
  return period.periods_done % (shortest * std::max<std::int64_t>(static_cast<std::int64_t>(growth), 1)) == 0;
}

bool SteadyState::on_period_start(const LoopPeriod& period, const RankThread& thread) {
  if (!starts_interval(period)) return false;
  if (period.advances_reads && std::ranges::any_of(models_, &model::Model::caches_reads)) return false;
  auto& loop = loops_[period.level];
  if (period.serial > loop.serial) loop = {.serial = period.serial, .threads = std::move(loop.threads)};
  if (period.serial < loop.serial || loop.is_over) return false;
  // A loop with jitter never reports a second period, and should take no memory in a large job.
  if (period.periods_done == 0 && loop.threads.empty() && job_.placement.ranks() > min_total_iterations)
    return false;

  loop.threads.resize(job_.threads.size());
  sample_thread(loop.threads[thread.index()], period.periods_done, thread);
  if (++loop.passed[period.periods_done] < running_threads_) return false;
  loop.passed.erase(loop.passed.begin(), loop.passed.upper_bound(period.periods_done));
  return close_interval(loop, period);
}

void SteadyState::sample_thread(ThreadSample& sample, std::int64_t periods_done,
                                const RankThread& thread) const {
  const auto state = job_.fast_forward.state_of(thread.rank());
  const bool follows = sample.periods_done >= 0 && periods_done > sample.periods_done;
  const double per_period = follows ? 1 / static_cast<double>(periods_done - sample.periods_done) : 0;
  sample = {periods_done,
            job_.engine.elapsed(),
            thread.account,
            state,
            follows && state == sample.state ? sample.intervals_with_same_state + 1 : 0,
            (job_.engine.elapsed() - sample.time) * per_period,
            scaled_difference(thread.account, sample.account, per_period)};
}

bool SteadyState::close_interval(Loop& loop, const LoopPeriod& period) {
  auto& engine = job_.engine;
  auto& snapshots = loop.snapshots;
  if (snapshots.empty()) loop.began = engine.now();
  if (snapshots.size() > intervals) snapshots.pop_front();
  // Work from before the loop does not repeat with it. A collective may have further rounds beyond the
  // horizon.
  const bool is_clear =
      engine.has_reached(std::exchange(loop.horizon, engine.horizon())) &&
      std::ranges::none_of(models_, [&](const auto* model) { return model->has_work_from(loop.began); });
  auto& latest = snapshots.emplace_back(
      Snapshot{period.periods_done, engine.elapsed(), is_clear, job_.fast_forward.statistics()});
  for (const auto* model : models_) model->add_backlogs(latest.backlogs, loop.began, latest.statistics);
  if (snapshots.size() < intervals) return false;

  auto busy = busy_times();
  const Seconds period_time = (latest.time - snapshots.front().time) /
                              static_cast<double>(period.periods_done - snapshots.front().periods_done);
  const bool has_skipped = snapshots.size() > intervals && is_steady(loop, period_time) &&
                           is_representative(loop, period) && skip(loop, period, period_time, busy);
  loop.busy = std::move(busy);
  return has_skipped;
}

bool SteadyState::is_steady(const Loop& loop, Seconds period_time) const {
  const auto& snapshots = loop.snapshots;
  const auto rate = [&](std::size_t interval, const auto& value) {
    return (value(snapshots[interval + 1]) - value(snapshots[interval])) /
           static_cast<double>(snapshots[interval + 1].periods_done - snapshots[interval].periods_done);
  };
  for (std::size_t interval = 0; interval < intervals; ++interval) {
    const auto time = [](const Snapshot& snapshot) { return snapshot.time.value(); };
    if (!snapshots[interval + 1].is_clear ||
        !is_within_tolerance(rate(interval, time), period_time.value(), std::max(tolerance, slack_)))
      return false;
    for (const auto& entry : snapshots.back().statistics.entries) {
      const auto count = [&](const Snapshot& snapshot) { return snapshot.statistics[*entry.statistic]; };
      if (entry.statistic->is_counter &&
          !is_within_tolerance(rate(interval, count), rate(0, count), std::max(1e-9, slack_)))
        return false;
    }
  }
  for (const auto& entry : snapshots.back().backlogs) {
    const auto backlog = [&](const Snapshot& snapshot) {
      const auto found = snapshot.backlogs.find(entry.first);
      return found != snapshot.backlogs.end() ? found->second : model::Backlog();
    };
    const auto level = [&](const Snapshot& snapshot) { return backlog(snapshot).level; };
    // A backlog may fluctuate where threads pass at the same instant, but it must stay within its earlier
    // range.
    const auto [lowest, highest] =
        std::ranges::minmax_element(snapshots.begin(), snapshots.end() - 1, {}, level);
    if (entry.second.level < level(*lowest) || entry.second.level > level(*highest)) return false;
    // A backlog that drains in batches can hide a rise in its swings, so those must be small beside its
    // inflow.
    if (entry.second.inflow &&
        level(*highest) - level(*lowest) >
            (*entry.second.inflow - backlog(snapshots.front()).inflow.value_or(0)) * tolerance)
      return false;
  }
  return std::ranges::all_of(job_.threads, [&](const RankThread& thread) {
    const auto& sample = loop.threads[thread.index()];
    return thread.has_finished() || (sample.intervals_with_same_state >= intervals - 1 &&
                                     is_within_tolerance(sample.period_time.value(), period_time.value(),
                                                         std::max(tolerance, slack_)));
  });
}

bool SteadyState::is_representative(const Loop& loop, const LoopPeriod& period) const {
  const auto& first = loop.snapshots[0];
  const auto& second = loop.snapshots[1];
  model::LoopSample sample{{},
                           second.periods_done - first.periods_done,
                           second.time - first.time,
                           first.statistics,
                           second.statistics};
  for (const auto& thread : job_.threads) {
    if (!thread.has_finished())
      std::ranges::copy(thread.periodic_stream().advances(period), std::back_inserter(sample.advances));
  }
  return std::ranges::all_of(models_, [&](const auto* model) { return model->is_representative(sample); });
}

bool SteadyState::skip(Loop& loop, const LoopPeriod& period, Seconds period_time, const BusyTimes& busy) {
  auto periods = std::numeric_limits<std::int64_t>::max();
  for (const auto& thread : job_.threads) {
    if (!thread.has_finished()) periods = std::min(periods, thread.periodic_stream().periods_left(period));
  }
  loop.is_over = true;
  if (periods == 0) return false;

  const auto times = static_cast<double>(periods);
  for (auto& thread : job_.threads) {
    if (thread.has_finished()) continue;
    const auto& sample = loop.threads[thread.index()];
    auto extra = scaled_difference(sample.period_account, {}, times);
    for (const auto category : Breakdown::categories)
      extra.times[category] = sample.period_time > Seconds()
                                  ? extra.times[category] * (period_time / sample.period_time)
                                  : Seconds();
    add_to_account(thread, extra);
    thread.periodic_stream().skip(period, periods);
  }
  job_.engine.skip(period_time * times);

  const auto& last = loop.snapshots.back();
  const auto& before = loop.snapshots[intervals - 1];
  const double factor = times / static_cast<double>(last.periods_done - before.periods_done);
  auto& counts = job_.fast_forward.skipped_counts;
  for (const auto& [statistic, value, text, is_relevant] : last.statistics.entries) {
    if (statistic->is_counter) counts[statistic] += (value - before.statistics[*statistic]) * factor;
  }
  for (const auto& [parameter, now] : busy) {
    auto& skipped = job_.fast_forward.skipped_busy[parameter];
    skipped.first += (now.first - loop.busy[parameter].first) * factor;
    skipped.second += (now.second - loop.busy[parameter].second) * factor;
  }
  for (auto inner = loops_.upper_bound(period.level); inner != loops_.end(); ++inner)
    inner->second.is_over = true;
  return true;
}

SteadyState::BusyTimes SteadyState::busy_times() const {
  auto bottlenecks = bottlenecks_of(job_.engine.links(), models_);
  job_.fast_forward.extrapolate(bottlenecks);
  BusyTimes longest;
  for (const auto& [resource, busy, busy_in_turn] : bottlenecks) {
    auto& maximum = longest[resource.parameter];
    maximum = {std::max(maximum.first, busy), std::max(maximum.second, busy_in_turn)};
  }
  return longest;
}

}  // namespace forerun::engine
