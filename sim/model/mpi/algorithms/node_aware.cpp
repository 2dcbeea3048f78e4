#include "model/mpi/algorithms/node_aware.hpp"

#include <map>

namespace forerun::model::collective {
namespace {

int leader_position(Member m, int group) {
  return group == m.groups->group_of[m.root] ? m.groups->place_of[m.root] : 0;
}

}  // namespace

NodeGroups::NodeGroups(const std::vector<int>& node_of) : before{0} {
  std::map<int, int> group_on_node;
  for (const int node : node_of) {
    const int group = group_on_node.try_emplace(node, group_on_node.size()).first->second;
    members.resize(group_on_node.size());
    place_of.push_back(static_cast<int>(members[group].size()));
    members[group].push_back(static_cast<int>(group_of.size()));
    group_of.push_back(group);
  }
  for (const auto& group : members) before.push_back(before.back() + static_cast<int>(group.size()));
}

// Blocks are numbered in the order of the node groups. A node distributes all blocks, and gathers only its
// own.
Plan in_node(Member m, Planner planner, bool has_blocks) {
  const int group = m.groups->group_of[m.me];
  const auto& node_members = m.groups->members[group];
  auto plan =
      planner({static_cast<int>(node_members.size()), m.groups->place_of[m.me], leader_position(m, group)});
  while (const Step* step = plan.next()) {
    Pieces pieces = step->pieces;
    if (has_blocks) pieces = m.blocks(m.groups->before[group] + pieces.first, pieces.count);
    if (!has_blocks && pieces.count == pieces.of) pieces = m.all();
    co_yield {step->kind, node_members[step->peer], pieces};
  }
}

Plan among_leaders(Member m, Planner planner, bool has_blocks) {
  const auto& groups = *m.groups;
  const int group = groups.group_of[m.me];
  if (groups.place_of[m.me] != leader_position(m, group)) co_return;
  const auto count = static_cast<int>(groups.members.size());
  auto plan = planner({count, group, groups.group_of[m.root]});
  while (const Step* step = plan.next()) {
    Pieces pieces = step->pieces;
    if (const int end = pieces.first + pieces.count; has_blocks) {
      const int first = groups.before[pieces.first];
      pieces = m.blocks(first, groups.before[end % count] + end / count * m.size - first);
    }
    co_yield {step->kind, groups.members[step->peer][leader_position(m, step->peer)], pieces};
  }
}

}  // namespace forerun::model::collective
