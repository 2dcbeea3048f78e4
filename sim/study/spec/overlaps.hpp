// Finds the settings of a study that are overridden by its other settings.
#pragma once

#include "study/spec/study.hpp"

namespace forerun::study {

// Returns a sentence for each value of an offer or of the command line that the sweep overrides, and for each
// value of an offer that the command line overrides.
std::vector<std::string> overridden_settings(const Study& study);

}  // namespace forerun::study
