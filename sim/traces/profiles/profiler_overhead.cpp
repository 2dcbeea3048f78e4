#include "traces/profiles/profiler_overhead.hpp"

#include <algorithm>

namespace forerun::traces::profiles {
namespace {

// These three costs were measured with PyTorch 2.11 on an H100, as docs/profiles.md describes.
constexpr double cost_of_launch = 1.2;
constexpr double cost_of_operator = 0.37;
constexpr double cost_of_python_call = 0.1;

// The profiler took at most 57% of a measured step, so a larger estimate is not trusted.
constexpr double max_share = 0.65;
// The first launches of a process are slow, and must not decide the median.
constexpr std::int64_t min_launches = 50;
// An operator's cost falls partly after its launches. It is carried into later work up to this amount.
constexpr Seconds max_carried{100e-6};

bool launches_kernel(const Call& call) {
  return call.name.find("LaunchKernel") != std::string::npos;
}

bool launches_work(const Call& call) {
  return std::ranges::any_of(std::array{"Launch", "Memcpy", "Memset"},
                             [&](const char* part) { return call.name.find(part) != std::string::npos; });
}

// The durations are counted in steps of 0.1 us, so that a long profile needs little memory.
std::optional<Seconds> median_launch(Profile& profile) {
  constexpr Seconds step{1e-7};
  constexpr Seconds longest{30e-6};  // A longer launch waited for room in its queue.
  std::map<double, std::int64_t> counts;
  std::int64_t launches = 0;
  for (auto call = profile.calls.read(); call; ++call) {
    const Seconds length = profile.period_of(call->stamp).length();
    if (!launches_kernel(*call) || length > longest) continue;
    ++counts[std::round(length / step)];
    ++launches;
  }
  if (launches < min_launches) return std::nullopt;
  auto median = counts.begin();
  for (auto shorter = median->second; 2 * shorter < launches; shorter += median->second) ++median;
  return step * median->first;
}

}  // namespace

void estimate_profiler_costs(Profile& profile, Rank rank, ProfilerCosts& costs) {
  const auto launch = median_launch(profile);
  if (!launch) return;
  const auto add = [&](Stamp stamp, double cost) {
    costs.add({rank, profile.period_of(stamp).start, *launch * cost});
  };
  for (auto call = profile.calls.read(); call; ++call) {
    if (launches_work(*call)) add(call->stamp, cost_of_launch);
  }
  for (auto stamp = profile.operator_stamps.read(); stamp; ++stamp) add(*stamp, cost_of_operator);
  for (auto stamp = profile.python_stamps.read(); stamp; ++stamp) add(*stamp, cost_of_python_call);
}

// Costs that fall before the work belong to a thread that ran while the host was waiting, and save nothing.
Seconds OverheadFilter::own_time_of(Period work) {
  Seconds cost = carried_;
  for (; costs_ && *costs_ < ProfilerCost{rank_, work.end}; ++costs_) {
    if (costs_->rank == rank_ && costs_->at >= work.start) cost += costs_->time;
  }
  const Seconds dropped = std::min(cost, work.length() * max_share);
  carried_ = std::min(cost - dropped, max_carried);
  dropped_ += dropped;
  return work.length() - dropped;
}

}  // namespace forerun::traces::profiles
