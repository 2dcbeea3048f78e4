#include "study/rank/unmodelled.hpp"

#include <algorithm>
#include <cmath>

namespace forerun::study {
namespace {

bool has_stated_time(const Row& row, std::size_t application, const Study& study) {
  return !row.point.is_reference && study.has_offers() &&
         study.offers[row.point.steps.front()].setups[application].anchor;
}

// Returns the largest factor by which the part could be faster on either design than on the other.
double widest_ratio(const InsensitiveTime& one, const InsensitiveTime& other) {
  if (one.setting != other.setting || one.rates.size() != other.rates.size()) return HUGE_VAL;
  double ratio = 1;
  for (std::size_t i = 0; i < one.rates.size(); ++i)
    ratio = std::max({ratio, one.rates[i] / other.rates[i], other.rates[i] / one.rates[i]});
  return ratio;
}

}  // namespace

std::vector<UnmodelledDifference> unmodelled_differences(const Row& one, const Row& other,
                                                         const Study& study) {
  std::vector<UnmodelledDifference> all;
  for (std::size_t i = 0; i < one.applications.size(); ++i) {
    if (has_stated_time(one, i, study) && has_stated_time(other, i, study)) continue;
    const auto& own = one.applications[i].mean.insensitive_times;
    for (const auto& spot : other.applications[i].mean.insensitive_times) {
      const auto twin = std::ranges::find(own, spot.reason, &InsensitiveTime::reason);
      const double ratio = twin == own.end() ? 1 : widest_ratio(*twin, spot);
      if (ratio > 1.001) all.push_back({i, spot.reason, spot.share, spot.share * (1 - 1 / ratio)});
    }
  }
  return all;
}

Row at_best(Row row, const std::vector<UnmodelledDifference>& differences) {
  constexpr double min_remaining = 1e-3;
  for (const auto& difference : differences) {
    auto& own = row.applications[difference.application];
    for (auto* times : {&own.times, &own.times_when_full}) {
      for (auto& time : *times) time = time * std::max(1 - difference.savings, min_remaining);
    }
  }
  return row;
}

}  // namespace forerun::study
