// Chooses the options that would make a run faster.
#pragma once

#include "result/result.hpp"

namespace forerun::inline result {

// A bottleneck that accounts for less than this fraction of the time does not dominate the run.
constexpr double dominant_share = 1.0 / 3;

// Returns an empty text if no option would clearly help.
std::string remedy_for(const Result& result);

}  // namespace forerun::inline result
