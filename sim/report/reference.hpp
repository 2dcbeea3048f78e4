// The reference of models and parameters, made from their declarations.
#pragma once

#include <string>
#include <vector>

#include "config/parameter.hpp"

namespace forerun {

std::string list_models(const std::vector<const Schema*>& models);
std::string describe_model(const Schema& model);

}  // namespace forerun
