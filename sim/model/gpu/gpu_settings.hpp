// A workload's keys about GPUs: its allocator, and the GPU on which its kernels were timed.
#pragma once

#include <map>
#include <optional>

#include "platform/nodes.hpp"

namespace forerun::model {

struct GpuSettings {
  std::string allocator;
  Bytes arena_reserve;
  std::optional<int> arena_sharers;
  std::optional<GpuSpec> recorded_on;
  std::string recorded_name;  // its part, if it is one
};

GpuSettings read_gpu_settings(const Section& workload);

// Those that are given, as a trace keeps them.
std::map<std::string, std::string> gpu_settings_of(const Section& workload);

extern const Schema gpu_settings_schema;

}  // namespace forerun::model
