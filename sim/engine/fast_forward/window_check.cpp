#include "engine/fast_forward/window_check.hpp"

#include <algorithm>
#include <utility>

#include "core/statistics.hpp"

namespace forerun::engine {

void WindowCheck::start(State state) {
  round_began_ = state.time;
  at_start_ = std::move(state);
  rounds_.clear();
}

void WindowCheck::end_round(Seconds now) {
  rounds_.push_back((now - std::exchange(round_began_, now)).value());
}

// The growth of a backlog is measured against the window's time, or else against what entered the backlog.
// If neither is known, any growth counts in full.
void WindowCheck::reach(const State& state) {
  const double elapsed = (state.time - at_start_.time).value();
  changes_state_ |= state.hash != at_start_.hash;
  latest_growth_ = latest_drain_ = 0;
  for (const auto& [key, backlog] : state.backlogs) {
    const auto& before = at_start_.backlogs[key];
    const double change = backlog.level - before.level;
    double growth = change > 0 ? 1 : 0;
    if (backlog.is_time) {
      if (change > 0) growth = change / (elapsed + change);
      if (backlog.level > 0)
        latest_drain_ = std::max(latest_drain_, backlog.level / (elapsed + backlog.level));
    } else if (backlog.inflow) {
      const double entered = *backlog.inflow - before.inflow.value_or(0);
      growth = entered > 0 ? std::abs(change) / entered : 0;
    }
    latest_growth_ = std::max(latest_growth_, growth);
  }
}

void WindowCheck::finish(double repeats) {
  // A backlog drains while the thread sleeps, although the steps that were left out would keep it full.
  backlog_growth_ = std::max({backlog_growth_, latest_growth_, latest_drain_ / (repeats + 1)});
  if (rounds_.size() < 2) return;
  // Both the simulated rounds and the rounds that are left out are samples of the same distribution.
  const double error =
      standard_deviation(rounds_) * std::sqrt(static_cast<double>(rounds_.size()) * repeats * (repeats + 1));
  errors_ += Seconds(error);
  squared_errors_ += error * error;
}

}  // namespace forerun::engine
