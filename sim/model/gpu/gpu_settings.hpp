// A workload's GPU settings: its memory allocator, its load, its software, and the GPU on which its kernels
// were timed.
#pragma once

#include <map>
#include <optional>

#include "model/gpu/gpu_software.hpp"
#include "model/gpu/kernel_time.hpp"
#include "platform/nodes.hpp"

namespace forerun::model {

struct GpuSettings {
  std::string allocator;
  Bytes arena_reserve;
  std::optional<int> arena_sharers;
  std::optional<GpuSpec> recorded_on;
  GpuLoad load = GpuLoad::sustained;
  GpuSoftware software;
};

GpuSettings read_gpu_settings(const Section& workload);

// Returns the settings that the workload gives, in the form that a trace stores.
std::map<std::string, std::string> gpu_settings_of(const Section& workload);

extern const Schema gpu_settings_schema;

}  // namespace forerun::model
