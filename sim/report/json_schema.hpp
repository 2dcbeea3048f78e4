// Generates JSON Schemas for editors from the parameter declarations. A schema knows every key, and the
// ranges of bare numbers. A string may contain units or an expression, so strings are left to `forerun
// check`.
#pragma once

#include <string>
#include <vector>

#include "config/parameter.hpp"

namespace forerun::report {

// `document` is platform, workload or study.
std::string to_json_schema(const std::string& document, const std::vector<const Schema*>& models);

}  // namespace forerun::report
