// The allocators of a job's ranks, and the GPUs' memory that they draw on. An arena has its size as in
// RELION: the GPU's free memory over the ranks that share it, less a reserve and 200 MB for each thread, or
// 70% of that share if these do not fit.
#pragma once

#include <unordered_map>

#include "core/error.hpp"
#include "model/gpu/allocator.hpp"
#include "model/gpu/gpu.hpp"
#include "model/gpu/gpu_settings.hpp"

namespace forerun::model {

class OutOfGpuMemory : public ProgramFailure {
 public:
  using ProgramFailure::ProgramFailure;
};

class GpuMemory {
 public:
  GpuMemory(FlowEngine& engine, Gpus& gpus, const Placement& placement, GpuSettings settings);

  // Memory that the workload's footprint takes before any allocation.
  void set_aside(std::size_t gpu, Bytes size) { devices_[gpu].set_aside = count_of(size); }

  // Returns the rank's time in the driver. Throws OutOfGpuMemory.
  Seconds serve(Rank rank, const op::GpuMemory& call, const Location& where,
                std::optional<std::int64_t> iteration);

  // As cudaFree does.
  bool waits_for_device(const op::GpuMemory& call) const {
    return call.frees && !call.is_recorded && settings_.allocator == "direct";
  }

  // A hash of what the rank holds, and of the holes between.
  std::uint64_t state_of(Rank rank) const;

  GpuMemoryUse use() const;
  Bottleneck bottleneck() const { return in_driver_.bottleneck(); }

 private:
  struct Device {
    std::int64_t set_aside = 0;
    std::optional<Allocator::Driver> driver;
    Bytes live;
    GpuMemoryUse use;
  };

  struct Held {
    Allocator::Block block;
    Bytes asked;
  };

  struct OfRank {
    Allocator allocator;
    std::unordered_multimap<Label, Held> blocks;
    Bytes live;
  };

  OfRank& of_rank(Rank rank, Device& device);
  std::int64_t arena_size(Rank rank, std::int64_t free);
  std::string explain(Rank rank, const OfRank& own, Bytes asked) const;
  void observe(Rank rank, const OfRank& own, Device& device);

  FlowEngine& engine_;
  Gpus& gpus_;
  const Placement& placement_;
  GpuSettings settings_;
  std::map<std::size_t, Device> devices_;
  std::unordered_map<Rank, OfRank> ranks_;
  std::unordered_map<std::size_t, int> ranks_on_gpu_;
  BusyTime in_driver_;
};

}  // namespace forerun::model
