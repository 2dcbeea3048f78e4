#include "result/bottleneck.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forerun::inline result {

std::string describe(const Bottleneck& bottleneck, Seconds run_time) {
  return fmt::format("{}: {} ({:.0f}% of the run)", bottleneck.resource.subsystem.title,
                     bottleneck.resource.cause, 100 * std::min(bottleneck.busy / run_time, 1.0));
}

Bottleneck BusyTime::bottleneck(std::span<const int> ranks) const {
  if (times_.empty()) return {resource_};
  const auto busiest = std::max_element(times_.begin(), times_.end());
  const auto user = busiest - times_.begin();
  Bottleneck found{resource_, *busiest};
  if (const auto place = found.resource.cause.find("{}"); place != std::string::npos)
    found.resource.cause.replace(place, 2, std::to_string(ranks.empty() ? user : ranks[user]));
  return found;
}

}  // namespace forerun::inline result
