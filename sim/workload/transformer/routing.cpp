#include "workload/transformer/routing.hpp"

#include "core/random.hpp"
#include "core/statistics.hpp"

namespace forerun::workload::transformer {

ExpertLoads::ExpertLoads(const Setup& setup, std::uint64_t seed) {
  constexpr int pattern_count = 64;
  if (setup.expert == 1 || setup.routing_imbalance == 0) return;
  Random random(seed);
  for (int pattern = 0; pattern < pattern_count; ++pattern) {
    auto& loads = patterns_.emplace_back(setup.expert);
    for (int expert = 0; expert < setup.model.experts.count; ++expert)
      loads[expert % setup.expert] += random.factor(setup.routing_imbalance);
    for (const double average = mean(loads); double& load : loads) load /= average;
  }
}

std::span<const double> ExpertLoads::of(std::uint64_t key) const {
  return patterns_[mix(key) % patterns_.size()];
}

}  // namespace forerun::workload::transformer
