// Reads Darshan's binary logs, by running darshan-parser and darshan-dxt-parser on them.
#pragma once

#include <filesystem>
#include <string_view>

#include "traces/darshan/log.hpp"

namespace forerun::traces::darshan {

// Returns whether the start of a file holds Darshan's magic number, in either byte order.
bool is_binary(std::string_view head);

// Adds what the two parsers print to the log. The error message distinguishes a damaged file from a missing
// parser.
void read_binary(Log& log, const std::filesystem::path& file, std::string_view head);

}  // namespace forerun::traces::darshan
