// Holds the GPU activities of one recorded process. CUPTI reports them long after their calls, so they are
// read first.
#pragma once

#include <map>
#include <set>

#include "ops/operation.hpp"
#include "traces/native/format/gpu_records.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

struct GpuActivity {
  // Returns the activity as an operation in the given stream, with the duration `time`.
  Operation::Action action(StreamNumber number, Seconds time) const;

  Work what;
  Field stream;
  Seconds start;  // by the host's clock
  Seconds end;
  Bytes bytes;
  bool is_pageable;
  int peer;
};

class GpuActivities {
 public:
  explicit GpuActivities(const Process& process);

  // Removes and returns the activities of these calls, sorted by their start.
  std::vector<GpuActivity> take(Fields correlations);
  std::int64_t kernels_left() const;

  std::set<Field> devices;

  // The default stream and the blocking streams wait for each other implicitly.
  std::set<Field> default_streams;
  std::set<Field> blocking_streams;

 private:
  std::multimap<Field, GpuActivity> by_correlation_;
};

}  // namespace forerun::traces::native
