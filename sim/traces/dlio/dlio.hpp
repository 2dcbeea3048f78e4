// Converts the YAML of the DLIO benchmark into a synthetic workload.
#pragma once

#include <filesystem>

#include "config/node.hpp"

namespace forerun::traces {

bool is_dlio(const Node& tree);

// Returns a null node if the file is not a DLIO configuration.
Node from_dlio(const std::filesystem::path& path);

}  // namespace forerun::traces
