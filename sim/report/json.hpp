// Writes a result as JSON, in base units. Later releases may add fields, but never remove any.
#pragma once

#include <string>

#include "result/result.hpp"

namespace forerun::report {

std::string to_json(const Result& result);

}  // namespace forerun::report
