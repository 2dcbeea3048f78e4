#include "result/advice.hpp"

#include <algorithm>

namespace forerun::inline result {
namespace {

// Whether the second limit takes about the time that the first one leaves. A longer one overlaps the first,
// and a much shorter one may be hidden by something else.
bool explains_the_rest(const Result& result) {
  if (result.bottlenecks.size() < 2) return false;
  const double part = result.bottlenecks[1].busy / (result.time - result.bottlenecks[0].busy);
  return part > 0.85 && part < 1.15;
}

}  // namespace

// No run is shorter than any of its limits. So advice relieves every limit that is nearly as tight as the
// tightest, and there is none if a limit without a remedy spans nearly the whole run.
std::string remedy_for(const Result& result) {
  constexpr double nearly = 0.94;
  if (result.bottlenecks.empty() || result.bottlenecks.front().busy < result.time * telling_share) return {};
  const Seconds tightest = result.bottlenecks.front().busy;
  if (result.bottlenecks.front().resource.remedy.empty() && !explains_the_rest(result)) return {};
  std::string options;
  for (const auto& limit : result.bottlenecks) {
    const auto& remedy = limit.resource.remedy;
    if (remedy.empty() && limit.busy > result.time * nearly) return {};
    if (limit.busy < std::min(tightest, result.time) * (options.empty() ? telling_share : nearly)) break;
    if (options.find(remedy) == std::string::npos) options += (options.empty() ? "" : " ") + remedy;
  }
  return options;
}

}  // namespace forerun::inline result
