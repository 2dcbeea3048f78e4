// Finds after how many iterations a loop repeats itself, from the text of its expressions. A loop is periodic
// if its counter appears only in remainders such as `step % 10` or `(step + 1) % 10`, and it uses neither
// `random` nor `last.*`.
#pragma once

#include <cstdint>
#include <vector>

#include "config/section.hpp"

namespace forerun::workload::synthetic {

class LoopPeriodicity {
 public:
  // A range of iterations, in which each does the same as the iteration one period earlier.
  struct PeriodicRange {
    std::int64_t first;
    std::int64_t end;
    std::int64_t period;
  };

  static constexpr int max_levels = 8;

  LoopPeriodicity() = default;

  // `scope` is the scope around the loop. `intervals` are the `every` values of the steps within the loop.
  LoopPeriodicity(const Node& loop, const Scope& scope, std::vector<std::int64_t> intervals);

  // Returns 0 if the loop is not periodic. Level 0 is the whole loop. Each further level lies between the
  // iterations in which one more `every` is due, starting with the longest interval.
  int levels() const { return static_cast<int>(periods_.size()); }

  // Returns the period of the loop's expressions, whatever its `every` steps do, or 0 if it has none.
  std::int64_t period_of_expressions() const { return periods_.empty() ? 0 : periods_.back(); }

  // Returns the range that holds an iteration. The range is empty for an iteration that lies between two
  // ranges.
  PeriodicRange around(std::int64_t iteration, int level, std::int64_t count) const;

  bool advances_reads = false;  // see LoopPeriod

 private:
  std::vector<std::int64_t> intervals_;  // the longest first
  std::vector<std::int64_t> periods_;
};

// Returns the period, in values of `counter`, of the time that these steps take, or 0 if there is no period.
// File positions and smoothly random amounts are ignored, because any sequence of steps samples those fairly.
std::int64_t period_of_work(const Node& steps, const Scope& scope, std::string_view counter);

// Returns whether these steps use neither `random` nor `last.*`.
bool is_known_in_advance(const Node& steps, const Scope& scope);

// Returns whether any of these steps continues in one file from where it last stopped.
bool appends_to_files(const Node& steps);

// Returns whether two samples or steps may read the same bytes. The test compares the text of expressions and
// does not evaluate them. It returns false only if every read has one of three forms: `index` is `sample` or
// `step`; `offset` is `sample` times the text of `bytes`; or the read continues from the last one in a file
// that no step closes. Any other spelling counts as an overlap, which is the safe answer.
bool may_read_again(const Node& steps);

// Returns whether any of these steps puts work in a GPU stream.
bool uses_streams(const Node& steps);

// Returns whether any of these steps allocates GPU memory.
bool allocates_gpu_memory(const Node& steps);

// Returns whether any of these steps reads a file.
bool reads_files(const Node& steps);

}  // namespace forerun::workload::synthetic
