// Signs that a study does not ask what its author meant it to.
#pragma once

#include "study/run/sweep.hpp"

namespace forerun {

std::vector<std::string> cautions_about(const Study& study, const Findings& findings);

}  // namespace forerun
