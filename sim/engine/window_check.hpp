// Estimates how far a rank's windows err when they stand for the steps that are left out. A window errs when
// its rounds take different times, and when it leaves work in a queue that a longer run would have to wait
// for.
#pragma once

#include <map>

#include "model/gpu/gpu_streams.hpp"

namespace forerun::engine {

class WindowCheck {
 public:
  // The work that a rank has issued and need not wait for yet.
  struct Queues {
    std::map<StreamNumber, model::GpuStreams::Queue> streams;
    std::size_t requests = 0;
    Seconds write_back;            // that the file caches need to drain
    std::uint64_t gpu_memory = 0;  // a hash of the allocator's state
  };

  void start(Seconds now, Queues queues);
  void end_round(Seconds now);
  void reach(Seconds now, const Queues& queues);

  // The window is repeated `repeats` more times. It ends at the latest `reach`.
  void finish(double repeats);

  // The largest part of a window's work that stayed in a queue.
  double queue_growth() const { return queue_growth_; }

  // Whether a window left the GPU's allocator in another state, so that a longer run may exhaust the memory.
  bool changes_gpu_memory() const { return changes_gpu_memory_; }

  // The standard error of all the time that was left out. Where the epochs err alike, they do not cancel.
  Seconds error_if_independent() const;
  Seconds error_if_alike() const { return errors_; }

 private:
  Seconds began_;
  Queues at_start_;
  double latest_growth_ = 0;
  double latest_write_back_ = 0;  // as a part of the window's time
  Seconds round_began_;
  std::vector<double> rounds_;  // in seconds

  double queue_growth_ = 0;
  bool changes_gpu_memory_ = false;
  Seconds errors_;
  double squared_errors_ = 0;
};

}  // namespace forerun::engine
