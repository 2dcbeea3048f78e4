// What the GPU did for one recorded process. CUPTI tells that long after the calls, so it is read first.
#pragma once

#include <map>
#include <set>

#include "ops/operation.hpp"
#include "traces/native/format/gpu_records.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

struct GpuActivity {
  // In the stream, where it takes `time`.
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

  // Those of these calls, in the order of their starts. Each is given once.
  std::vector<GpuActivity> take(Fields correlations);
  std::int64_t kernels_left() const;

  std::set<Field> devices;

  // The streams that wait for each other without being told: the default one, and the blocking ones.
  std::set<Field> default_streams;
  std::set<Field> blocking_streams;

 private:
  std::multimap<Field, GpuActivity> by_correlation_;
};

}  // namespace forerun::traces::native
