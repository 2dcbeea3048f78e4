// Finds the differences between two designs that have no effect in the simulation, but would have one in
// reality.
#pragma once

#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

struct UnmodelledDifference {
  std::size_t application;
  std::string reason;
  double share;    // the fraction of the second design's time that ignores the difference
  double savings;  // the largest fraction of that design's time that the difference could save
};

// Both rows must have run. An application whose time an offer states has no such differences.
std::vector<UnmodelledDifference> unmodelled_differences(const Row& first, const Row& second,
                                                         const Study& study);

// Returns the row with each application as fast as the differences could make it.
Row with_best_case_times(Row row, const std::vector<UnmodelledDifference>& differences);

}  // namespace forerun::study
