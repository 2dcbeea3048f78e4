// Warns of signs that a study does not ask the question that its author intended.
#pragma once

#include "study/run/sweep.hpp"

namespace forerun::report {

std::vector<std::string> cautions_about(const study::Study& study, const study::Findings& findings);

}  // namespace forerun::report
