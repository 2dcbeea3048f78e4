#include "model/gpu/gpu_memory.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/random.hpp"
#include "result/remedy.hpp"

namespace forerun::model {

GpuMemory::GpuMemory(FlowEngine& engine, Gpus& gpus, const Placement& placement, const GpuSettings& settings)
    : engine_(engine),
      gpus_(gpus),
      placement_(placement),
      settings_(settings),
      in_driver_(
          {"platform.node.gpu.allocation_time", subsystem::gpus,
           "rank {} waits for the driver to allocate and free memory",
           settings_.allocator == "direct" ? set_option("workload.gpu_allocator", "caching") : Remedy()}) {}

std::int64_t GpuMemory::arena_size(Rank rank, std::int64_t free) {
  constexpr Bytes reserve_per_thread{200e6};
  constexpr double share_without_reserve = 0.7;
  if (ranks_on_gpu_.empty()) {
    for (Rank other_rank = 0; other_rank < placement_.ranks(); ++other_rank)
      ++ranks_on_gpu_[gpus_.number_of(other_rank)];
  }
  const Bytes share = to_bytes(free) / settings_.arena_sharers.value_or(ranks_on_gpu_[gpus_.number_of(rank)]);
  const Bytes reserve = settings_.arena_reserve + reserve_per_thread * placement_.threads();
  return byte_count(reserve < share ? share - reserve : share * share_without_reserve);
}

GpuMemory::RankState& GpuMemory::find_or_create_state(Rank rank, Device& device) {
  if (const auto known = ranks_.find(rank); known != ranks_.end()) return known->second;
  const auto free = byte_count(gpus_.spec_of(rank).memory) - device.set_aside;
  if (!device.driver) device.driver = {.free = free};
  gpus_.count_use(rank);
  return ranks_
      .emplace(rank, RankState{Allocator(settings_.allocator, *device.driver, arena_size(rank, free))})
      .first->second;
}

Seconds GpuMemory::serve(Rank rank, const op::GpuMemory& call, const Location& where,
                         std::optional<std::int64_t> iteration) {
  auto& device = devices_[gpus_.number_of(rank)];
  const auto calls_before = device.driver ? device.driver->calls : 0;
  auto& rank_state = find_or_create_state(rank, device);
  const Bytes live_before = rank_state.live;
  if (call.frees) {
    if (!rank_state.blocks.contains(call.block) && !call.is_recorded)
      throw InputError(where, fmt::format("rank {} frees GPU memory that it does not hold", rank));
    while (const auto allocation = rank_state.blocks.extract(call.block)) {
      rank_state.allocator.free(allocation.mapped().block);
      rank_state.live -= allocation.mapped().requested;
    }
  } else if (const auto block = rank_state.allocator.allocate(byte_count(call.bytes), call.stream)) {
    rank_state.blocks.emplace(call.block, Allocation{*block, call.bytes});
    rank_state.live += call.bytes;
  } else {
    // The location omits the folder, which for a shipped workload would tie a study's results to one
    // installation.
    const auto place = std::filesystem::path(to_string(where)).filename().string();
    throw OutOfGpuMemory(fmt::format("out of GPU memory after {}{}: rank {} asks for {} at {}\n  {}",
                                     to_string(engine_.elapsed()),
                                     iteration ? fmt::format(", in iteration {}", *iteration + 1) : "", rank,
                                     to_string(call.bytes), place, explain(rank, rank_state, call.bytes)));
  }
  device.live += rank_state.live - live_before;
  update_peaks(rank, rank_state, device);
  const auto calls = static_cast<double>(call.is_recorded ? 0 : device.driver.value().calls - calls_before);
  in_driver_.add(rank, gpus_.spec_of(rank).allocation_time * calls);
  return gpus_.spec_of(rank).allocation_time * calls;
}

std::string GpuMemory::explain(Rank rank, const RankState& rank_state, Bytes requested) const {
  const Bytes free = to_bytes(rank_state.allocator.free_bytes());
  const Bytes hole = to_bytes(rank_state.allocator.largest_hole());
  // If the request fits the largest hole, it failed because of rounding or because that hole belongs to
  // another pool.
  const auto cause =
      free <= requested || hole == free
          ? fmt::format("capacity: {} is available to the rank", to_string(free))
          : fmt::format("fragmentation: {} is available to the rank, but the largest hole is {}",
                        to_string(free), to_string(hole));
  return fmt::format("The cause is {}. It has {} live, and its {} allocator holds {} of the GPU's {}.", cause,
                     to_string(rank_state.live), settings_.allocator,
                     to_string(to_bytes(rank_state.allocator.reserved())),
                     to_string(gpus_.spec_of(rank).memory));
}

void GpuMemory::update_peaks(Rank rank, const RankState& rank_state, Device& device) {
  const Bytes aside = to_bytes(device.set_aside);
  const Bytes hole = to_bytes(rank_state.allocator.largest_hole());

  device.peak_live = std::max(device.peak_live, aside + device.live);
  device.peak_reserved = std::max(device.peak_reserved, aside + to_bytes(device.driver.value().given));
  if (const Bytes free = to_bytes(rank_state.allocator.free_bytes()); free > Bytes())
    device.fragmentation = std::max(device.fragmentation, 1 - hole / free);
  if (Timeline* timeline = engine_.timeline())
    timeline->add_memory(rank,
                         {engine_.now(), rank_state.live, to_bytes(rank_state.allocator.reserved()), hole});
}

std::uint64_t GpuMemory::state_of(Rank rank) const {
  const auto found = ranks_.find(rank);
  if (found == ranks_.end()) return 0;
  const auto& [allocator, blocks, live] = found->second;
  std::uint64_t layout_hash = 0;
  if (settings_.allocator != "direct") {  // That allocator never reuses an address.
    for (const auto& [label, allocation] : blocks)
      layout_hash += key_of(label, allocation.block.region.address, allocation.block.region.size);
  }
  return key_of(layout_hash, byte_count(live), allocator.reserved());
}

// A GPU without allocations holds only the workload's declared footprint.
void GpuMemory::add_statistics(Statistics& statistics) const {
  const auto add_device = [&](const Device& device) {
    const auto add = [&](const Statistic& statistic, double value) {
      statistics.add(statistic, value, has_allocations());
    };
    const auto driver = device.driver.value_or(Allocator::Driver());
    const auto set_aside = static_cast<double>(device.set_aside);
    add(statistic::gpu_peak_live, std::max(set_aside, device.peak_live.value()));
    add(statistic::gpu_peak_reserved, std::max(set_aside, device.peak_reserved.value()));
    add(statistic::gpu_reserved, set_aside + static_cast<double>(driver.given));
    add(statistic::gpu_segments, static_cast<double>(driver.segments));
    add(statistic::gpu_driver_calls, static_cast<double>(driver.calls));
    add(statistic::gpu_fragmentation, device.fragmentation);
  };
  add_device({});
  for (const auto& [number, device] : devices_) add_device(device);
  statistics.set_text(statistic::gpu_allocator, has_allocations() ? settings_.allocator : "");
}

}  // namespace forerun::model
