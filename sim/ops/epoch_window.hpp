// The steps of each training epoch that are simulated. They consist of a warm-up and then whole rounds, and
// the time of the rounds is extrapolated to the steps that are left out.
#pragma once

#include <algorithm>
#include <cstdint>

namespace forerun::inline ops {

struct EpochWindow {
  std::int64_t steps = 1;  // in a whole epoch
  std::int64_t round = 1;  // the number of steps after which both the loaders and the script repeat
  std::int64_t warm_up = 0;
  std::int64_t rounds = 1;
  bool appends = false;        // A step reads or writes from where the previous step ended.
  bool loads_overlap = false;  // Two samples may read the same bytes.
  bool steps_overlap = false;  // Two steps, or the ends of two epochs, may read the same bytes.
  bool allocates = false;      // Steps allocate GPU memory, and so may exhaust it.
  bool uses_streams = false;   // Steps may queue GPU work faster than it is done.

  std::int64_t simulated() const {
    return rounds > (steps - warm_up) / round ? steps : warm_up + rounds * round;
  }
  bool is_whole() const { return simulated() == steps; }

  void lengthen(std::int64_t factor) { rounds = std::min(steps, rounds * factor); }
  void make_whole() { rounds = steps + 1; }

  // The steps that were simulated become the warm-up.
  void prolong_warm_up() {
    warm_up += rounds * round;
    lengthen(2);
  }
};

}  // namespace forerun::inline ops
