// Collectives in two levels: within each node, and among one leader per node, so that only the leaders use
// the network. A node's leader is the root if the node has it, and otherwise the node's first member.
#pragma once

#include <vector>

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

// The members of a communicator by node.
struct NodeGroups {
  // `node_of` has the node of each member.
  explicit NodeGroups(const std::vector<int>& node_of);

  std::vector<std::vector<int>> members;
  std::vector<int> before;  // for each group and for the end, the members in the earlier groups
  std::vector<int> group_of;
  std::vector<int> place_of;  // each member's position within its group
};

// Each runs a planner on a subset of the members. The planner's pieces still refer to the whole collective's
// data.
Plan in_node(Member m, Planner planner, bool has_blocks);
Plan among_leaders(Member m, Planner planner, bool has_blocks);

}  // namespace forerun::model::collective
