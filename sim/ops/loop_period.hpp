// The interface through which a stream tells the engine about its loops, so that a steady state can be
// skipped.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/files.hpp"

namespace forerun::inline ops {

// The start of a period of a loop. In each period the thread yields the same operations, apart from their
// offsets in files.
struct LoopPeriod {
  int level = 0;                  // The nesting level. Outer loops have lower levels.
  std::int64_t serial = 0;        // counts the thread's loops at this level
  std::int64_t periods_done = 0;  // the number of periods before this one
  std::int64_t iterations = 1;    // the number of the loop's iterations in one period
  bool advances_reads = false;    // The loop advances through files, and the thread reads files.
};

// The distance that a thread advances in one file in each period.
struct FileAdvance {
  const FileSet* files;
  Bytes bytes;
};

// A stream that also implements this interface can be fast-forwarded.
class PeriodicStream {
 public:
  static constexpr std::int64_t min_iterations = 48;
  static constexpr std::int64_t min_periods = 5;

  // Called before the first operation. Returns false if the stream has no loop that is worth reporting.
  virtual bool listen() = 0;

  // Returns the number of whole periods after the current one, or 0 if the loop has ended.
  virtual std::int64_t periods_left(const LoopPeriod& loop_period) const = 0;
  virtual void skip(const LoopPeriod& loop_period, std::int64_t periods) = 0;

  // Returns nothing if the periods also repeat their offsets in files.
  virtual std::vector<FileAdvance> advances(const LoopPeriod& /*loop_period*/) const { return {}; }

  // The periods that begin with the latest operation. The engine removes them.
  std::vector<LoopPeriod> period_starts;

 protected:
  ~PeriodicStream() = default;
};

}  // namespace forerun::inline ops
