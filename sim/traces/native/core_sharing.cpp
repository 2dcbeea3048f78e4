#include "traces/native/core_sharing.hpp"

#include <algorithm>
#include <cmath>

namespace forerun::traces::native {
namespace {

// These two were measured with three programs on 1 to 32 ranks a core, as docs/recording.md describes.
constexpr double share_per_doubling = 0.06;
constexpr Seconds time_to_warm_up{150e-6};
constexpr double max_share = 0.4;
// A call or a pause that lasts this long has let other ranks run.
constexpr Ticks min_pause = std::chrono::microseconds(20);

}  // namespace

CoreSharing::CoreSharing(double ranks_per_core)
    : share_(std::clamp(share_per_doubling * std::log2(ranks_per_core), 0.0, max_share)) {}

Seconds CoreSharing::correct(const Timing& timing, op::Compute& work) {
  if (timing.off_cpu >= min_pause) cold_ = time_to_warm_up;
  const Seconds slowed = std::min(cold_, work.time);
  cold_ = timing.call >= min_pause ? time_to_warm_up : cold_ - slowed;
  const Seconds cost = slowed * share_;
  if (cost == Seconds()) return {};
  const Flops flops = work.flops;
  work = work.part(1 - cost / work.time);
  work.flops = flops;
  return cost;
}

}  // namespace forerun::traces::native
