// Owns all bundles, and orders the active ones by their next end. Bundles whose first link is in the same
// block share a memory region and a heap, because the solver works on them together.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/containers/slab.hpp"
#include "fabric/solver/bundle.hpp"

namespace forerun::inline fabric {

class Bundles {
 public:
  Bundle& make(std::span<const Hop> hops) {
    const std::size_t block = hops.front().link / Links::block;
    while (regions_.size() <= block) {
      regions_.push_back(std::make_unique<Region>());
      regions_.back()->entry =
          &entries_.emplace_back(Entry{.block = static_cast<std::uint32_t>(regions_.size() - 1)});
    }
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

  // Stage 0 fetches the bundle's region, and stage 1 its place in the schedule.
  void prefetch(const Bundle& bundle, int stage) const {
    const Region& region = region_of(bundle);
    stage == 0 ? prefetch_object(&region) : region.schedule.prefetch(bundle);
  }

  // Once the previous batch has ended, fetches the next few dozen bundles that will end, and calls
  // `prefetch_more(bundle, stage)` for their later stages.
  void prefetch_next_ends(const auto& prefetch_more) {
    constexpr std::size_t batch = 48;
    constexpr std::size_t min_regions = 128;
    if (schedule_.size() < min_regions || first_time() <= prefetched_until_) return;
    prefetched_until_ = first_time() + lookahead_;
    schedule_.each_until(prefetched_until_, [&](const Entry& entry) {
      to_prefetch_.push_back(&region_of(entry));
      return to_prefetch_.size() < 2 * batch;
    });
    lookahead_ = lookahead_ * (to_prefetch_.size() < batch ? 1.25 : 0.7);
    prefetch_in_stages(to_prefetch_, [&](const Region* region, int stage) {
      if (stage == 0) prefetch_object(region);
      if (stage == 1) region->schedule.prefetch_first();
      if (stage == 2) prefetch_object(&region->schedule.first());
      if (stage == 3) region->schedule.prefetch(region->schedule.first());
      return stage < 3 || prefetch_more(region->schedule.first(), stage - 2);
    });
  }

  Seconds first_time() const { return schedule_.first_time(); }
  Bundle& first() const { return region_of(schedule_.first()).schedule.first(); }

  void each_in_flight(const auto& visit) const {
    schedule_.each([&](const Entry& entry) { region_of(entry).schedule.each(visit); });
  }

 private:
  // A region's place in the schedule of regions. Each change moves several, so they are kept close together.
  struct Entry {
    std::uint32_t schedule_position = unscheduled;
    std::uint32_t block;
  };

  struct Region {
    Slab<Bundle, 16> bundles;
    IndexedHeap<Bundle> schedule;
    Seconds first_time = Seconds::infinite();
    Entry* entry = nullptr;
  };

  Region& region_of(const Entry& entry) const { return *regions_[entry.block]; }
  Region& region_of(const Bundle& bundle) const { return *regions_[bundle.hops[0].link / Links::block]; }

  void reschedule_region(Region& region) {
    const Seconds time = region.schedule.first_time();
    if (std::exchange(region.first_time, time) == time) return;
    time < Seconds::infinite() ? schedule_.set(*region.entry, time) : schedule_.remove(*region.entry);
  }

  std::vector<std::unique_ptr<Region>> regions_;
  std::deque<Entry> entries_;
  IndexedHeap<Entry> schedule_;

  Seconds prefetched_until_;
  Seconds lookahead_{1e-9};
  std::vector<const Region*> to_prefetch_;
};

}  // namespace forerun::inline fabric
