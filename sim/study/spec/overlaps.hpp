// Finds the settings of a study that another of its settings replaces.
#pragma once

#include "study/spec/study.hpp"

namespace forerun::study {

// A sentence for each value of an offer or of the command line that the sweep replaces, and for each value of
// an offer that the command line replaces.
std::vector<std::string> overridden_settings(const Study& study);

}  // namespace forerun::study
