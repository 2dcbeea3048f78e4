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
double widest_ratio(const InsensitiveTime& first, const InsensitiveTime& second) {
  if (first.setting != second.setting || first.rates.size() != second.rates.size()) return HUGE_VAL;
  double ratio = 1;
  for (std::size_t i = 0; i < first.rates.size(); ++i)
    ratio = std::max({ratio, first.rates[i] / second.rates[i], second.rates[i] / first.rates[i]});
  return ratio;
}

}  // namespace

std::vector<UnmodelledDifference> unmodelled_differences(const Row& first, const Row& second,
                                                         const Study& study) {
  std::vector<UnmodelledDifference> differences;
  for (std::size_t i = 0; i < first.applications.size(); ++i) {
    if (has_stated_time(first, i, study) && has_stated_time(second, i, study)) continue;
    const auto& first_times = first.applications[i].mean.insensitive_times;
    for (const auto& part : second.applications[i].mean.insensitive_times) {
      const auto counterpart = std::ranges::find(first_times, part.reason, &InsensitiveTime::reason);
      const double ratio = counterpart == first_times.end() ? 1 : widest_ratio(*counterpart, part);
      if (ratio > 1.001) differences.push_back({i, part.reason, part.share, part.share * (1 - 1 / ratio)});
    }
  }
  return differences;
}

Row with_best_case_times(Row row, const std::vector<UnmodelledDifference>& differences) {
  constexpr double min_remaining = 1e-3;
  for (const auto& difference : differences) {
    auto& result = row.applications[difference.application];
    for (auto* times : {&result.times, &result.times_when_full}) {
      for (auto& time : *times) time = time * std::max(1 - difference.savings, min_remaining);
    }
  }
  return row;
}

}  // namespace forerun::study
