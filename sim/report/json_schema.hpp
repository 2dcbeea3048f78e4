// JSON Schemas for editors, made from the declarations of parameters. They know every key, and the ranges of
// bare numbers. A text may hold units or an expression, so what it means is left to `forerun check`.
#pragma once

#include <string>
#include <vector>

#include "config/parameter.hpp"

namespace forerun::report {

// `document` is platform, workload or study.
std::string to_json_schema(const std::string& document, const std::vector<const Schema*>& models);

}  // namespace forerun::report
