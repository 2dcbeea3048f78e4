// The GPU memory allocators of a job's ranks, and the device memory that they share. An arena is sized as in
// RELION: it gets the rank's share of the GPU's free memory, minus a reserve and 200 MB per thread. If the
// reserve does not fit, the arena gets 70% of the share.
#pragma once

#include <unordered_map>

#include "core/error.hpp"
#include "model/gpu/allocator.hpp"
#include "model/gpu/gpu.hpp"
#include "model/gpu/gpu_settings.hpp"

namespace forerun::model {

namespace statistic {
// Each of these statistics is the maximum over all GPUs.
constexpr Statistic on_fullest_gpu(std::string_view name, Statistic::Unit unit, std::string_view column = {},
                                   bool is_counter = false) {
  return {name, unit, is_counter, column, {}, Statistic::Combination::maximum};
}
inline constexpr auto gpu_peak_live = on_fullest_gpu("gpu_memory.peak_live_bytes", Statistic::Unit::bytes);
inline constexpr auto gpu_peak_reserved =
    on_fullest_gpu("gpu_memory.peak_reserved_bytes", Statistic::Unit::bytes, "gpu_reserved_bytes");
inline constexpr auto gpu_reserved =
    on_fullest_gpu("gpu_memory.reserved_bytes", Statistic::Unit::bytes);  // at the end
inline constexpr auto gpu_segments = on_fullest_gpu("gpu_memory.segments", Statistic::Unit::count);
inline constexpr auto gpu_driver_calls =
    on_fullest_gpu("gpu_memory.driver_calls", Statistic::Unit::count, {}, true);
// The peak of 1 - largest hole / free bytes.
inline constexpr auto gpu_fragmentation =
    on_fullest_gpu("gpu_memory.fragmentation", Statistic::Unit::ratio, "gpu_fragmentation");
inline constexpr Statistic gpu_allocator{"gpu_memory.allocator", Statistic::Unit::text};
}  // namespace statistic

class OutOfGpuMemory : public ProgramFailure {
 public:
  using ProgramFailure::ProgramFailure;
};

class GpuMemory {
 public:
  GpuMemory(FlowEngine& engine, Gpus& gpus, const Placement& placement, const GpuSettings& settings);

  // Reserves the workload's declared footprint, before any allocation.
  void set_aside(std::size_t gpu, Bytes size) { devices_[gpu].set_aside = byte_count(size); }

  // Returns the rank's time in the driver. Throws OutOfGpuMemory.
  Seconds serve(Rank rank, const op::GpuMemory& call, const Location& where,
                std::optional<std::int64_t> iteration);

  // cudaFree synchronises with the device.
  bool waits_for_device(const op::GpuMemory& call) const {
    return call.frees && !call.is_recorded && settings_.allocator == "direct";
  }

  // A hash of the rank's blocks, and of the holes between them.
  std::uint64_t state_of(Rank rank) const;

  bool has_allocations() const { return !ranks_.empty(); }
  void add_statistics(Statistics& statistics) const;
  Bottleneck bottleneck() const { return in_driver_.bottleneck(); }

 private:
  struct Device {
    std::int64_t set_aside = 0;
    std::optional<Allocator::Driver> driver;
    Bytes live;
    Bytes peak_live;
    Bytes peak_reserved;
    double fragmentation = 0;
  };

  struct Allocation {
    Allocator::Block block;
    Bytes requested;
  };

  struct RankState {
    Allocator allocator;
    std::unordered_multimap<Label, Allocation> blocks;
    Bytes live;
  };

  RankState& find_or_create_state(Rank rank, Device& device);
  std::int64_t arena_size(Rank rank, std::int64_t free);
  std::string explain(Rank rank, const RankState& rank_state, Bytes requested) const;
  void update_peaks(Rank rank, const RankState& rank_state, Device& device);

  FlowEngine& engine_;
  Gpus& gpus_;
  const Placement& placement_;
  const GpuSettings& settings_;
  std::map<std::size_t, Device> devices_;
  std::unordered_map<Rank, RankState> ranks_;
  std::unordered_map<std::size_t, int> ranks_on_gpu_;
  BusyTime in_driver_;
};

}  // namespace forerun::model
