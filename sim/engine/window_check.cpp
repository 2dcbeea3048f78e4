#include "engine/window_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"

namespace forerun::engine {

void WindowCheck::start(Seconds now, Queues queues) {
  began_ = round_began_ = now;
  at_start_ = std::move(queues);
  rounds_.clear();
}

void WindowCheck::end_round(Seconds now) {
  rounds_.push_back((now - std::exchange(round_began_, now)).value());
}

void WindowCheck::reach(Seconds now, const Queues& queues) {
  latest_write_back_ =
      queues.write_back > Seconds() ? queues.write_back / (now - began_ + queues.write_back) : 0;
  changes_gpu_memory_ |= queues.gpu_memory != at_start_.gpu_memory;
  latest_growth_ = queues.requests > at_start_.requests ? 1 : 0;
  for (const auto& [number, queue] : queues.streams) {
    const auto& before = at_start_.streams[number];
    const auto issued = static_cast<double>(queue.enqueued - before.enqueued);
    if (issued > 0)
      latest_growth_ =
          std::max(latest_growth_, std::abs(1 - static_cast<double>(queue.done - before.done) / issued));
  }
  if (const Seconds more = queues.write_back - at_start_.write_back; more > Seconds())
    latest_growth_ = std::max(latest_growth_, more / (now - began_ + more));
}

void WindowCheck::finish(double repeats) {
  // The caches drain in the time that is left out, though they would be as full after it.
  queue_growth_ = std::max({queue_growth_, latest_growth_, latest_write_back_ / (repeats + 1)});
  if (rounds_.size() < 2) return;
  // Both the rounds that were simulated and those that were not are samples.
  const double error =
      standard_deviation(rounds_) * std::sqrt(static_cast<double>(rounds_.size()) * repeats * (repeats + 1));
  errors_ += Seconds(error);
  squared_errors_ += error * error;
}

Seconds WindowCheck::error_if_independent() const {
  return Seconds(std::sqrt(squared_errors_));
}

}  // namespace forerun::engine
