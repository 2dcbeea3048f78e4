// Chooses the options that would make a run faster.
#pragma once

#include "result/result.hpp"

namespace forerun::inline result {

// A bottleneck that accounts for less than this fraction of the time does not dominate the run.
constexpr double dominant_share = 1.0 / 3;

// Returns an empty remedy if no option would clearly help.
Remedy remedy_for(const Result& result);

// For example, "--set platform.storage.servers=16    # tried: 1.2 s". The text can be pasted after a command.
std::string describe(const Advice& advice);

}  // namespace forerun::inline result
