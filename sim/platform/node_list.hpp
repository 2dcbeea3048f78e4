// Nodes by number, written as "0-15,32,40-47".
#pragma once

#include <string>
#include <vector>

#include "config/node.hpp"
#include "platform/nodes.hpp"

namespace forerun::inline platform {

// Sorted, and each node once. `value` may also be a YAML list of such texts.
std::vector<NodeIndex> parse_node_list(const Node& value, int nodes);

// Of sorted nodes.
std::string to_node_list(const std::vector<NodeIndex>& nodes);

}  // namespace forerun::inline platform
