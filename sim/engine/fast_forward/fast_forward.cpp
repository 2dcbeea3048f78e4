#include "engine/fast_forward/fast_forward.hpp"

#include "core/random.hpp"
#include "engine/fast_forward/steady_state.hpp"

namespace forerun::engine {

model::Account scaled_difference(const model::Account& later, const model::Account& earlier, double factor) {
  model::Account change{{},
                        (later.messages - earlier.messages) * factor,
                        (later.sent - earlier.sent) * factor,
                        (later.in_nccl - earlier.in_nccl) * factor};
  for (const auto category : Breakdown::categories)
    change.times[category] = (later.times[category] - earlier.times[category]) * factor;
  return change;
}

void add_to_account(model::Thread& thread, const model::Account& extra) {
  for (const auto category : Breakdown::categories) thread.account.times[category] += extra.times[category];
  thread.account.messages += extra.messages;
  thread.account.sent += extra.sent;
  thread.account.in_nccl += extra.in_nccl;
}

FastForward::FastForward(JobCopy& job) : job_(job) {}
FastForward::~FastForward() = default;

// Finding a trace's loop reads the whole thread, so this starts with the last rank, which is rarely a busy
// leader.
void FastForward::watch_loops() {
  if (std::ranges::all_of(job_.threads, &RankThread::is_main) &&
      std::ranges::all_of(job_.threads | std::views::reverse, &RankThread::listen_for_periods))
    steady_state_ = std::make_unique<SteadyState>(job_);
}

void FastForward::on_period_starts(RankThread& thread) {
  auto& starts = thread.periodic_stream().period_starts;
  for (std::size_t i = 0; steady_state_ && i < starts.size(); ++i) {
    if (steady_state_->on_period_start(starts[i], thread)) break;
  }
  starts.clear();
}

void FastForward::on_thread_end() {
  if (steady_state_) steady_state_->on_thread_end();
}

std::uint64_t FastForward::state_of(Rank rank) const {
  std::uint64_t hash = 0;
  for (const auto& model : job_.models) hash = key_of(hash, model->state_of(rank));
  return hash;
}

WindowCheck::State FastForward::state_of(const RankThread& thread) const {
  WindowCheck::State state{.time = thread.clock(), .hash = state_of(thread.rank())};
  for (const auto* model : job_.all_models()) model->add_thread_backlogs(state.backlogs, thread);
  return state;
}

// The counts need no extrapolation here, because each call in a window already counts with the thread's
// weight.
Seconds FastForward::on_mark(RankThread& thread, const op::Mark& mark) {
  using enum op::Mark::Of;
  if (mark.what != window_start && mark.what != window_reach && mark.what != window_round &&
      mark.what != window_end)
    return {};
  auto& window_state = windows_[thread.index()];
  const auto& account = thread.account;
  if (mark.what == window_start) {
    window_state.check.start(state_of(thread));
    window_state.at_start = account.times;
    window_state.at_reach.reset();
  }
  if (mark.what == window_round) window_state.check.end_round(thread.clock());
  if (mark.what == window_reach || (mark.what == window_end && !window_state.at_reach))
    window_state.check.reach(state_of(thread));
  if (mark.what == window_reach) window_state.at_reach = account.times;
  if (mark.what != window_end) return {};

  window_state.check.finish(mark.amount);
  auto extra = scaled_difference({window_state.at_reach.value_or(account.times)}, {window_state.at_start},
                                 mark.amount);
  if (const Seconds waited = account.times[Category::communication]; waited > Seconds())
    extra.in_nccl = extra.times[Category::communication] * (account.in_nccl / waited);
  add_to_account(thread, extra);
  const Seconds skipped_before = window_state.skipped;
  for (const auto category : Breakdown::categories) {
    window_state.skipped += extra.times[category];
    window_state.skipped_on[category] += extra.times[category];
  }
  return window_state.skipped - skipped_before;
}

Statistics FastForward::statistics() const {
  auto totals = statistics_of(job_.all_models());
  extrapolate(totals);
  return totals;
}

void FastForward::extrapolate(Statistics& statistics) const {
  for (auto& [statistic, value, text, is_relevant] : statistics.entries) {
    const auto extra = skipped_counts.find(statistic);
    if (extra == skipped_counts.end()) continue;
    const bool is_whole =
        statistic->unit == Statistic::Unit::count || statistic->unit == Statistic::Unit::bytes;
    value += is_whole ? std::round(extra->second) : extra->second;
  }
}

void FastForward::extrapolate(Bottlenecks& bottlenecks) const {
  for (auto& [resource, busy, busy_in_turn] : bottlenecks) {
    const auto extra = skipped_busy.find(resource.parameter);
    if (extra == skipped_busy.end() || busy == Seconds()) continue;
    busy = std::min(busy + extra->second.first, job_.engine.elapsed());
    busy_in_turn += extra->second.second;
  }
}

Seconds time_outside_windows(const std::vector<const JobCopy*>& copies) {
  Seconds longest;
  for (const auto* copy : copies) {
    for (const auto& [index, window_state] : copy->fast_forward.windows())
      longest = std::max(longest, window_state.skipped);
  }
  return longest;
}

// The bottlenecks of compute and of GPUs grow as those categories of time did. The others grow as the whole
// run.
void extrapolate_windows(Result& result, const std::vector<const JobCopy*>& copies) {
  const Seconds simulated = result.time - time_outside_windows(copies);
  if (simulated >= result.time) return;
  Breakdown skipped;
  for (const auto* copy : copies) {
    for (const auto& [index, window_state] : copy->fast_forward.windows()) {
      const int ranks = copy->fold.multiplicity(copy->threads[index].rank());
      for (const auto category : {Category::compute, Category::gpu})
        skipped[category] += window_state.skipped_on[category] * ranks / result.ranks;
    }
  }
  for (auto& [resource, busy, busy_in_turn] : result.bottlenecks) {
    const auto category = resource.subsystem.category.value_or(Category::idle);
    const Seconds category_time = result.breakdown[category];
    busy = std::min(result.time, busy * (skipped[category] > Seconds()
                                             ? category_time / (category_time - skipped[category])
                                             : result.time / simulated));
  }
  std::ranges::stable_sort(result.bottlenecks, std::greater(), &Bottleneck::busy);
}

}  // namespace forerun::engine
