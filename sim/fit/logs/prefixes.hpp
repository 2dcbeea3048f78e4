// Removes what a launcher, a log collector or a terminal has added to the lines of a log.
#pragma once

#include "core/location.hpp"

namespace forerun::fit::logs {

// Returns the lines as the benchmark printed them. Every line keeps its number.
const Source* without_prefixes(const Source* log);

}  // namespace forerun::fit::logs
