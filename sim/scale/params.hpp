// What the runs can tell about the parameters that the user declares.
#pragma once

#include <optional>

#include "scale/run.hpp"

namespace forerun::scale {

// Returns the parameter that has the same value in all runs, which stands for the amount of data.
std::optional<std::string> constant_param(const Runs& runs);

// Throws InputError if the runs cannot tell the effect of a parameter from that of another, or of the ranks.
void require_separable_params(const Runs& runs);

}  // namespace forerun::scale
