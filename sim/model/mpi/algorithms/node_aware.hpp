// Collectives in two levels: within each node, and among one leader for each node. So only the leaders use
// the network. A node's leader is its first member, or the root.
#pragma once

#include <vector>

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

// The members of a communicator by node.
struct NodeGroups {
  // `node_of` has a number for each member.
  explicit NodeGroups(const std::vector<int>& node_of);

  std::vector<std::vector<int>> members;
  std::vector<int> before;  // for each team, and for the end, how many members the earlier ones have
  std::vector<int> team_of;
  std::vector<int> place_of;  // within the team
};

// Each runs a planner on a part of the members. Its pieces stay parts of the whole collective's data.
Plan in_node(Member m, Planner planner, bool has_blocks);
Plan among_leaders(Member m, Planner planner, bool has_blocks);

}  // namespace forerun::model::collective
