// The keys of a workload that decide how its trace is read.
#pragma once

#include <compare>

namespace forerun::traces {

struct ReadOptions {
  bool keeps_profiler_overhead = false;
  bool keeps_core_sharing = false;

  auto operator<=>(const ReadOptions&) const = default;
};

}  // namespace forerun::traces
