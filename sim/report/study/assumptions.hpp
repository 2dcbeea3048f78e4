// Lists the assumptions behind a study's results: the scoring, the prices and the notes of the simulations.
#pragma once

#include <string>
#include <vector>

#include "study/run/sweep.hpp"

namespace forerun::report {

std::vector<std::string> assumptions_of(const study::Study& study, const study::Findings& findings);

// Appends the number of designs that the note applies to, unless it applies to all of them.
std::string to_string(const study::CountedNote& note, const study::Findings& findings);

}  // namespace forerun::report
