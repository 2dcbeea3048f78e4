// Finds the differences between two designs that the simulation could not respond to.
#pragma once

#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

struct UnmodelledDifference {
  std::size_t application;
  std::string reason;
  double share;    // of the second design's time that ignores the difference
  double savings;  // the most of that design's time that the difference could save, as a share
};

// Both rows have run. An application whose time an offer states has no such differences.
std::vector<UnmodelledDifference> unmodelled_differences(const Row& one, const Row& other,
                                                         const Study& study);

// The row, with each application as fast as the differences could make it.
Row at_best(Row row, const std::vector<UnmodelledDifference>& differences);

}  // namespace forerun::study
