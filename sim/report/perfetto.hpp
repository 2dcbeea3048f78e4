// A timeline in the Trace Event format, which Perfetto and chrome://tracing open.
#pragma once

#include <string>

#include "result/timeline.hpp"

namespace forerun::report {

std::string to_perfetto(const Result& result, const Timeline& timeline);

}  // namespace forerun::report
