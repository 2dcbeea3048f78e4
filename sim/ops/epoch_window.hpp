// The steps of each training epoch that are simulated. After the warm-up come whole rounds, and their pace
// stands for the steps that are left out.
#pragma once

#include <algorithm>
#include <cstdint>

namespace forerun::inline ops {

struct EpochWindow {
  std::int64_t steps = 1;  // of a whole epoch
  std::int64_t round = 1;  // the steps after which the loaders and the script both start over
  std::int64_t warm_up = 0;
  std::int64_t rounds = 1;
  bool appends = false;        // a step reads or writes on from where the one before it ended
  bool loads_overlap = false;  // two samples may read the same bytes
  bool steps_overlap = false;  // so may two steps, or two ends of epochs
  bool allocates = false;      // steps take GPU memory, and so may exhaust it
  bool uses_streams = false;   // steps may queue GPU work faster than it is done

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
