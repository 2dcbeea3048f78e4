// The YAML of the DLIO benchmark, as a workload of the synthetic language.
#pragma once

#include <filesystem>

#include "config/node.hpp"

namespace forerun::traces {

bool is_dlio(const Node& tree);

// Null for any other YAML.
Node from_dlio(const std::filesystem::path& path);

}  // namespace forerun::traces
