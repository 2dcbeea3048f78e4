// A result for a person: the answer first, then the cause, then what to try.
#pragma once

#include <string>

#include "result/result.hpp"

namespace forerun {

std::string to_text(const Result& result, bool in_colour);

}  // namespace forerun
