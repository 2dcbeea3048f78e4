// Lists of node numbers, written as "0-15,32,40-47".
#pragma once

#include <string>
#include <vector>

#include "config/node.hpp"
#include "platform/nodes.hpp"

namespace forerun::inline platform {

// Returns the nodes sorted and without duplicates. `value` may also be a YAML list of such texts.
std::vector<NodeIndex> parse_node_list(const Node& value, int nodes);

// `nodes` must be sorted.
std::string to_node_list(const std::vector<NodeIndex>& nodes);

}  // namespace forerun::inline platform
