// Owns all bundles, and orders the active ones by their next end. Bundles whose first link is in the same
// block share a memory region and a heap, because the solver works on them together.
#pragma once

#include <memory>
#include <vector>

#include "core/containers/slab.hpp"
#include "fabric/solver/bundle.hpp"

namespace forerun::inline fabric {

class Bundles {
 public:
  Bundle& make(std::span<const Hop> hops) {
    const std::size_t block = hops.front().link / Links::block;
    while (regions_.size() <= block) regions_.push_back(std::make_unique<Region>());
    Bundle& bundle = regions_[block]->bundles.make();
    bundle.hops.assign(hops);
    return bundle;
  }

  void drop(Bundle& bundle) {
    Region& region = region_of(bundle);
    if (bundle.schedule_position != unscheduled) {
      region.schedule.remove(bundle);
      reschedule_region(region);
    }
    region.bundles.drop(bundle);
  }

  // Must be called after the bundle's rate or its first member has changed.
  void schedule(Bundle& bundle) {
    Region& region = region_of(bundle);
    region.schedule.set(bundle, bundle.next_end());
    reschedule_region(region);
  }

  void schedule(std::span<Bundle* const> changed) {
    for (const Bundle* bundle : changed) region_of(*bundle).schedule.prefetch(*bundle);
    for (Bundle* bundle : changed) schedule(*bundle);
  }

  Seconds first_time() const { return schedule_.first_time(); }
  Bundle& first() const { return schedule_.first().schedule.first(); }

  void each_in_flight(const auto& visit) const {
    schedule_.each([&](const Region& region) { region.schedule.each(visit); });
  }

 private:
  struct Region {
    Slab<Bundle, 16> bundles;
    IndexedHeap<Bundle> schedule;
    Seconds first_time = Seconds::infinite();
    std::uint32_t schedule_position = unscheduled;
  };

  Region& region_of(const Bundle& bundle) { return *regions_[bundle.hops[0].link / Links::block]; }

  void reschedule_region(Region& region) {
    const Seconds time = region.schedule.first_time();
    if (std::exchange(region.first_time, time) == time) return;
    time < Seconds::infinite() ? schedule_.set(region, time) : schedule_.remove(region);
  }

  std::vector<std::unique_ptr<Region>> regions_;
  IndexedHeap<Region> schedule_;
};

}  // namespace forerun::inline fabric
