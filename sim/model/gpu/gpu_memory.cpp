#include "model/gpu/gpu_memory.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/random.hpp"
#include "result/remedy.hpp"

namespace forerun::model {

GpuMemory::GpuMemory(FlowEngine& engine, Gpus& gpus, const Placement& placement, GpuSettings settings)
    : engine_(engine),
      gpus_(gpus),
      placement_(placement),
      settings_(std::move(settings)),
      in_driver_({"platform.node.gpu.allocation_time", "the GPUs",
                  "a rank waits for the driver to give and take memory",
                  settings_.allocator == "direct" ? set_option("workload.gpu_allocator", "caching") : ""}) {}

std::int64_t GpuMemory::arena_size(Rank rank, std::int64_t free) {
  constexpr Bytes for_each_thread{200e6};
  constexpr double without_reserve = 0.7;
  if (ranks_on_gpu_.empty()) {
    for (Rank any = 0; any < placement_.ranks(); ++any) ++ranks_on_gpu_[gpus_.number_of(any)];
  }
  const Bytes share = bytes_of(free) / settings_.arena_sharers.value_or(ranks_on_gpu_[gpus_.number_of(rank)]);
  const Bytes reserve = settings_.arena_reserve + for_each_thread * placement_.threads();
  return count_of(reserve < share ? share - reserve : share * without_reserve);
}

GpuMemory::OfRank& GpuMemory::of_rank(Rank rank, Device& device) {
  if (const auto known = ranks_.find(rank); known != ranks_.end()) return known->second;
  const auto free = count_of(gpus_.spec_of(rank).memory) - device.set_aside;
  if (!device.driver) device.driver = {.free = free};
  gpus_.count_use(rank);
  return ranks_.emplace(rank, OfRank{Allocator(settings_.allocator, *device.driver, arena_size(rank, free))})
      .first->second;
}

Seconds GpuMemory::serve(Rank rank, const op::GpuMemory& call, const Location& where,
                         std::optional<std::int64_t> iteration) {
  auto& device = devices_[gpus_.number_of(rank)];
  const auto calls_before = device.driver ? device.driver->calls : 0;
  auto& own = of_rank(rank, device);
  const Bytes live_before = own.live;
  if (call.frees) {
    if (!own.blocks.contains(call.block) && !call.is_recorded)
      throw InputError(where, fmt::format("rank {} frees GPU memory that it does not hold", rank));
    while (const auto held = own.blocks.extract(call.block)) {
      own.allocator.free(held.mapped().block);
      own.live -= held.mapped().asked;
    }
  } else if (const auto block = own.allocator.allocate(count_of(call.bytes), call.stream)) {
    own.blocks.emplace(call.block, Held{*block, call.bytes});
    own.live += call.bytes;
  } else {
    // Without its folder, which for a shipped workload would tie a study's results to one installation.
    const auto place = std::filesystem::path(to_string(where)).filename().string();
    throw OutOfGpuMemory(fmt::format("out of GPU memory after {}{}: rank {} asks for {} at {}\n  {}",
                                     to_string(engine_.elapsed()),
                                     iteration ? fmt::format(", in iteration {}", *iteration + 1) : "", rank,
                                     to_string(call.bytes), place, explain(rank, own, call.bytes)));
  }
  device.live += own.live - live_before;
  observe(rank, own, device);
  const auto calls = static_cast<double>(call.is_recorded ? 0 : device.driver.value().calls - calls_before);
  in_driver_.add(rank, gpus_.spec_of(rank).allocation_time * calls);
  return gpus_.spec_of(rank).allocation_time * calls;
}

std::string GpuMemory::explain(Rank rank, const OfRank& own, Bytes asked) const {
  const Bytes free = bytes_of(own.allocator.free_bytes());
  const Bytes hole = bytes_of(own.allocator.largest_hole());
  // A request that fits the largest hole failed by how it is rounded, or by whose hole that is.
  const auto cause = free <= asked || hole == free
                         ? fmt::format("capacity: {} is free to it", to_string(free))
                         : fmt::format("fragmentation: {} is free to it, but the largest hole is {}",
                                       to_string(free), to_string(hole));
  return fmt::format("The cause is {}. It has {} live, and its {} allocator holds {} of the GPU's {}.", cause,
                     to_string(own.live), settings_.allocator, to_string(bytes_of(own.allocator.reserved())),
                     to_string(gpus_.spec_of(rank).memory));
}

void GpuMemory::observe(Rank rank, const OfRank& own, Device& device) {
  const Bytes aside = bytes_of(device.set_aside);
  const Bytes hole = bytes_of(own.allocator.largest_hole());
  auto& use = device.use;
  use.peak_live = std::max(use.peak_live, aside + device.live);
  use.peak_reserved = std::max(use.peak_reserved, aside + bytes_of(device.driver.value().given));
  if (const Bytes free = bytes_of(own.allocator.free_bytes()); free > Bytes())
    use.fragmentation = std::max(use.fragmentation, 1 - hole / free);
  if (Timeline* timeline = engine_.timeline())
    timeline->add_memory(rank, {engine_.now(), own.live, bytes_of(own.allocator.reserved()), hole});
}

std::uint64_t GpuMemory::state_of(Rank rank) const {
  const auto found = ranks_.find(rank);
  if (found == ranks_.end()) return 0;
  const auto& [allocator, blocks, live] = found->second;
  std::uint64_t places = 0;
  if (settings_.allocator != "direct") {  // whose addresses are never used again
    for (const auto& [label, held] : blocks)
      places += key_of(label, held.block.region.address, held.block.region.size);
  }
  return key_of(places, count_of(live), allocator.reserved());
}

GpuMemoryUse GpuMemory::use() const {
  GpuMemoryUse most;
  for (const auto& [number, device] : devices_) {
    if (!device.driver) continue;
    const auto& driver = *device.driver;
    most = {std::max(most.peak_live, device.use.peak_live),
            std::max(most.peak_reserved, device.use.peak_reserved),
            std::max(most.reserved, bytes_of(device.set_aside + driver.given)),
            std::max(most.segments, driver.segments),
            std::max(most.driver_calls, driver.calls),
            std::max(most.fragmentation, device.use.fragmentation),
            settings_.allocator};
  }
  return most;
}

}  // namespace forerun::model
