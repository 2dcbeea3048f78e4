// The only place that sees yaml-cpp: text to a tree of nodes, and back.
#pragma once

#include <string>

#include "config/node.hpp"

namespace forerun::inline config {

Node parse_yaml(const Source* source);

// The tree that the file of that name had when it was last parsed, or null if it never was.
const Node* parsed_before(const std::string& file);

std::string to_yaml(const Node& node);

}  // namespace forerun::inline config
