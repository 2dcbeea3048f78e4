// After how many iterations a loop repeats itself, as far as its text shows. That is when its counter stands
// only in remainders such as `step % 10` or `(step + 1) % 10`, and `random` and `last.*` nowhere.
#pragma once

#include <cstdint>
#include <vector>

#include "config/section.hpp"

namespace forerun::workload::synthetic {

class LoopPeriodicity {
 public:
  // Iterations that each do what the one a period before did.
  struct Stretch {
    std::int64_t first;
    std::int64_t end;
    std::int64_t period;
  };

  static constexpr int most_levels = 8;

  LoopPeriodicity() = default;

  // `scope` is that around the loop, and `everies` are those of the steps within it.
  LoopPeriodicity(const Node& loop, const Scope& scope, std::vector<std::int64_t> everies);

  // None if it does not repeat. Level 0 is the whole loop, and each further one lies between the turns of one
  // more `every`, from the rarest on.
  int levels() const { return static_cast<int>(periods_.size()); }

  // It is empty for an iteration that lies between two.
  Stretch around(std::int64_t iteration, int level, std::int64_t count) const;

  bool advances_reads = false;  // see LoopPeriod

 private:
  std::vector<std::int64_t> everies_;  // the rarest first
  std::vector<std::int64_t> periods_;
};

// The period, in values of `counter`, of the time that these steps take; 0 if they have none. A place in a
// file and a smooth random amount do not count, because any run of steps samples those fairly.
std::int64_t period_of_work(const Node& steps, const Scope& scope, std::string_view counter);

// Whether any of these steps goes on in one file from where it last stopped.
bool appends_to_files(const Node& steps);

// False only if the text shows that no two samples or steps read the same bytes.
bool may_read_again(const Node& steps);

// Whether any of these steps puts work in a GPU stream.
bool names_streams(const Node& steps);

// Whether any of these steps takes GPU memory.
bool allocates_gpu_memory(const Node& steps);

// Whether any of these steps reads a file.
bool reads_files(const Node& steps);

}  // namespace forerun::workload::synthetic
