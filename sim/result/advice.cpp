#include "result/advice.hpp"

#include <algorithm>

namespace forerun::inline result {
namespace {

// Whether the second bottleneck takes about the time that the first does not. If it takes longer, it overlaps
// the first. If it takes much less, a third cause may hide it.
bool explains_the_rest(const Result& result) {
  if (result.bottlenecks.size() < 2) return false;
  const double part = result.bottlenecks[1].busy / (result.time - result.bottlenecks[0].busy);
  return part > 0.85 && part < 1.15;
}

}  // namespace

// A run is never shorter than any of its bottlenecks. The advice therefore relieves every bottleneck that is
// nearly as large as the largest, and there is no advice if one without a remedy spans nearly the whole run.
Remedy remedy_for(const Result& result) {
  constexpr double nearly_all = 0.94;
  if (result.bottlenecks.empty() || result.bottlenecks.front().busy < result.time * dominant_share) return {};
  const Seconds largest = result.bottlenecks.front().busy;
  if (result.bottlenecks.front().resource.remedy.empty() && !explains_the_rest(result)) return {};
  Remedy advice;
  for (const auto& [resource, busy, busy_in_turn] : result.bottlenecks) {
    if (resource.remedy.empty() && busy > result.time * nearly_all) return {};
    if (busy < std::min(largest, result.time) * (advice.empty() ? dominant_share : nearly_all)) break;
    advice.add(resource.remedy);
  }
  return advice;
}

std::string describe(const Advice& advice) {
  return advice.remedy.options() +
         (advice.time ? "    # tried: " + to_string(*advice.time) : "    # not tried");
}

}  // namespace forerun::inline result
