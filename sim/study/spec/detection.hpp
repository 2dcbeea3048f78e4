// Distinguishes a study file from the other kinds of input.
#pragma once

#include <string>

namespace forerun::study {

// Returns whether `name` is a study rather than a platform or a workload.
bool is_study(const std::string& name);

}  // namespace forerun::study
