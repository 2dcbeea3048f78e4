#include "result/bottleneck.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forerun::inline result {

std::string describe(const Bottleneck& bottleneck, Seconds run_time) {
  return fmt::format("{}: {} ({:.0f}% of the run)", bottleneck.resource.subsystem.title,
                     bottleneck.resource.cause, 100 * std::min(bottleneck.busy / run_time, 1.0));
}

Bottleneck BusyTime::bottleneck() const {
  if (times_.empty()) return {resource_};
  const auto busiest = std::max_element(times_.begin(), times_.end());
  const auto user = busiest - times_.begin();
  Bottleneck largest{resource_, *busiest};
  if (const auto place = largest.resource.cause.find("{}"); place != std::string::npos)
    largest.resource.cause.replace(place, 2, std::to_string(user));
  return largest;
}

// A rank's time is the largest sum over threads whose uses do not overlap: weighted interval scheduling.
Bottleneck ThreadBusyTime::bottleneck() const {
  const auto end_of = [](const Use& use) { return std::pair(use.rank, use.last); };
  auto uses = threads_;
  std::ranges::sort(uses, {}, end_of);
  BusyTime by_rank(resource_);
  std::vector<Seconds> best(uses.size());  // the largest sum among the rank's uses up to this one
  for (std::ptrdiff_t i = 0; i < std::ssize(uses); ++i) {
    const auto& use = uses[i];
    const auto best_before = [&](std::ptrdiff_t end) {
      return end > 0 && uses[end - 1].rank == use.rank ? best[end - 1] : Seconds();
    };
    const auto first_overlap =
        std::ranges::lower_bound(uses.begin(), uses.begin() + i, std::pair(use.rank, use.first), {}, end_of);
    best[i] = std::max(best_before(i), best_before(first_overlap - uses.begin()) + use.total);
    if (i + 1 == std::ssize(uses) || uses[i + 1].rank != use.rank) by_rank.add(use.rank, best[i]);
  }
  return by_rank.bottleneck();
}

}  // namespace forerun::inline result
