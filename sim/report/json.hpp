// A result as JSON, in base units. Fields are only ever added.
#pragma once

#include <string>

#include "result/result.hpp"

namespace forerun::report {

std::string to_json(const Result& result);

}  // namespace forerun::report
