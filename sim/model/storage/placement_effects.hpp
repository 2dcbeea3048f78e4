// Whether the time of file calls depends on where in their files they fall. A loop that advances through a
// striped file meets other targets later on, which may be slower or busier than those that it has met.
#pragma once

#include "model/storage/server/layouts.hpp"
#include "ops/loop_period.hpp"

namespace forerun::model {

// A stretch of a loop in which every period did the same, but for its places in files.
struct LoopSample {
  std::vector<FileAdvance> advances;  // of all threads
  std::int64_t periods = 0;
  Seconds time;
  double calls = 0;
  Bytes bytes;
};

// Whether the sample has met the targets as the rest of the loop will.
bool is_representative(const LoopSample& sample, const StorageSettings& settings, const Layouts& layouts);

// What the slowest target alone would need for these calls.
Seconds time_on_slowest_target(double calls, Bytes bytes, const TargetSettings& targets);

}  // namespace forerun::model
