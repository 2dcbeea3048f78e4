// What a thread's marks add up to: its epochs, its waits for batches, and the time that windows stand for.
#pragma once

#include "engine/window_check.hpp"
#include "result/result.hpp"

namespace forerun::engine {

class EpochStats {
 public:
  // Returns the time to skip, by what it is spent on: none but at a window's end. `gpu_idle` is the time so
  // far in which the rank's streams ran nothing.
  Breakdown take(const op::Mark& mark, Seconds now, Seconds gpu_idle, const Breakdown& so_far);

  // The GPU has finished the work of the oldest epoch that has no time yet.
  void time_epoch(Seconds now);

  // The time for which the GPU waited for data, in all epochs that have ended.
  Seconds total_data_stall() const { return total_data_stall_; }

  bool has_reach() const { return reach_.has_value(); }

  explicit EpochStats(Seconds thread_began) : epoch_began_(thread_began) {}

  double weight = 1;
  std::vector<Epoch> epochs;
  Seconds skipped;
  Breakdown skipped_on;
  WindowCheck check;

 private:
  Seconds epoch_began_;
  Seconds in_mpi_before_;  // this epoch
  std::size_t timed_epochs_ = 0;
  Seconds idle_before_wait_;
  Seconds data_stall_;  // in this epoch
  Seconds total_data_stall_;
  Seconds data_stall_before_window_;
  Breakdown before_window_;
  std::optional<Breakdown> reach_;
};

}  // namespace forerun::engine
