// The only place that sees yaml-cpp: text to a tree of nodes, and back.
#pragma once

#include <string>

#include "config/node.hpp"

namespace forerun {

Node parse_yaml(const Source* source);
std::string to_yaml(const Node& node);

}  // namespace forerun
