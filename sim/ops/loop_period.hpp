// What a stream tells the engine about its own future, so that a steady state can be skipped.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/files.hpp"

namespace forerun::inline ops {

// A stretch in which a thread yields the same operations over and over, but for their places in files.
struct LoopPeriod {
  int level = 0;            // several may be under way, one within the other, and the outer have lower levels
  std::int64_t serial = 0;  // counts the thread's loop_periods of this level
  std::int64_t periods_done = 0;  // periods so far
  std::int64_t iterations = 1;    // of its loop, in one period
  bool advances_reads = false;    // it advances through files, and the thread reads some
};

// How far a thread moves in one file in each period.
struct FileAdvance {
  const FileSet* files;
  Bytes bytes;
};

// A stream that has this side as well may be skipped in.
class PeriodicStream {
 public:
  static constexpr std::int64_t fewest_iterations = 48;
  static constexpr std::int64_t fewest_periods = 5;

  // Before the first operation. False if there is no point.
  virtual bool listen() = 0;

  // The whole periods after the one under way; none once that loop_period is over.
  virtual std::int64_t periods_left(const LoopPeriod& loop_period) const = 0;
  virtual void skip(const LoopPeriod& loop_period, std::int64_t periods) = 0;

  // None for a stream whose periods repeat their places in files too.
  virtual std::vector<FileAdvance> advances(const LoopPeriod& /*loop_period*/) const { return {}; }

  // The loop_periods whose periods begin with the latest operation. The listener takes them out.
  std::vector<LoopPeriod> period_starts;

 protected:
  ~PeriodicStream() = default;
};

}  // namespace forerun::inline ops
