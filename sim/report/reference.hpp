// The text of `forerun models`, generated from the parameter declarations.
#pragma once

#include <string>
#include <vector>

#include "config/parameter.hpp"

namespace forerun::report {

std::string list_models(const std::vector<const Schema*>& models);
std::string describe_model(const Schema& model);

// Describes the allowed values, as in "a whole number from 1; default 8".
std::string describe_values(const Declaration& parameter);

}  // namespace forerun::report
