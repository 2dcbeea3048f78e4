// Parses YAML into a tree of nodes, and writes a tree as YAML.
#pragma once

#include <string>

#include "config/node.hpp"

namespace forerun::inline config {

Node parse_yaml(const Source* source);

// Returns the tree from the last time that `file` was parsed, or null if it was never parsed.
const Node* parsed_before(const std::string& file);

std::string to_yaml(const Node& node);

}  // namespace forerun::inline config
