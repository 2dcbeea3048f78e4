// Estimates the host time that PyTorch's profiler added to a program. The costs are multiples of the
// profile's median kernel launch, which shows how fast the host was.
#pragma once

#include "traces/profiles/profile.hpp"

namespace forerun::traces::profiles {

struct ProfilerCost {
  Rank rank = 0;
  Seconds at;
  Seconds time;

  bool operator<(const ProfilerCost& other) const {
    return std::tie(rank, at) < std::tie(other.rank, other.at);
  }
};

using ProfilerCosts = ExternalSorter<ProfilerCost>;

// Adds nothing if the profile has too few launches to show the speed of its host.
void estimate_profiler_costs(Profile& profile, Rank rank, ProfilerCosts& costs);

// Takes the costs of one rank out of the host's work, which it must be given in time order.
class OverheadFilter {
 public:
  OverheadFilter(ProfilerCosts::Reader& costs, Rank rank) : costs_(costs), rank_(rank) {}

  Seconds own_time_of(Period work);
  Seconds dropped() const { return dropped_; }

 private:
  ProfilerCosts::Reader& costs_;
  Rank rank_;
  Seconds carried_;  // costs that did not fit into the previous work
  Seconds dropped_;
};

}  // namespace forerun::traces::profiles
