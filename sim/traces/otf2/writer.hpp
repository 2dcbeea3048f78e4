// Writes a program as an OTF2 archive, in the way that Score-P records one.
#pragma once

#include <filesystem>

#include "ops/program.hpp"

namespace forerun::traces {

// The definitions and the folder of events are written beside the anchor file. Compute in flops runs at
// `speed`, and calls take no time. Returns warnings about what the format cannot hold.
std::vector<std::string> write_otf2(Program& program, FlopRate speed, const std::filesystem::path& anchor);

}  // namespace forerun::traces
