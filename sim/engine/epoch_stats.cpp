#include "engine/epoch_stats.hpp"

#include <utility>

namespace forerun::engine {

Breakdown EpochStats::take(const op::Mark& mark, Seconds now, Seconds gpu_idle, const Breakdown& so_far) {
  using enum op::Mark::Of;
  Breakdown repeated;
  switch (mark.what) {
    case op::Mark::Of::weight: this->weight = mark.amount; break;
    case data_stall_begin: idle_before_wait_ = gpu_idle; break;
    case data_stall_end: data_stall_ += gpu_idle - idle_before_wait_; break;
    case epoch_end:
      total_data_stall_ += data_stall_;
      epochs.push_back(
          {{},
           std::exchange(data_stall_, {}),
           so_far[Category::communication] - std::exchange(in_mpi_before_, so_far[Category::communication])});
      break;
    case window_start:
      before_window_ = so_far;
      reach_.reset();
      data_stall_before_window_ = data_stall_;
      break;
    case window_reach: reach_ = so_far; break;
    case window_round: check.end_round(now); break;
    case window_end:
      check.finish(mark.amount);
      data_stall_ += (data_stall_ - data_stall_before_window_) * mark.amount;
      for (const auto category : Breakdown::categories) {
        skipped += repeated[category] =
            (reach_.value_or(so_far)[category] - before_window_[category]) * mark.amount;
        skipped_on[category] += repeated[category];
      }
      break;
    default: break;
  }
  return repeated;
}

void EpochStats::time_epoch(Seconds now) {
  epochs.at(timed_epochs_++).time = now - std::exchange(epoch_began_, now);
}

}  // namespace forerun::engine
