#include "model/mpi/algorithms/node_aware.hpp"

#include <map>

namespace forerun::model::collective {
namespace {

int leaders_place(Member m, int team) {
  return team == m.teams->team_of[m.root] ? m.teams->place_of[m.root] : 0;
}

}  // namespace

NodeGroups::NodeGroups(const std::vector<int>& node_of) : before{0} {
  std::map<int, int> team_on;
  for (const int node : node_of) {
    const int team = team_on.try_emplace(node, team_on.size()).first->second;
    members.resize(team_on.size());
    place_of.push_back(static_cast<int>(members[team].size()));
    members[team].push_back(static_cast<int>(team_of.size()));
    team_of.push_back(team);
  }
  for (const auto& team : members) before.push_back(before.back() + static_cast<int>(team.size()));
}

// Blocks are counted in the order of the teams. A node hands out all of them, and gathers only its own.
Plan in_node(Member m, Planner planner, bool has_blocks) {
  const int team = m.teams->team_of[m.me];
  const auto& mates = m.teams->members[team];
  auto plan = planner({static_cast<int>(mates.size()), m.teams->place_of[m.me], leaders_place(m, team)});
  while (const Step* step = plan.next()) {
    Pieces pieces = step->pieces;
    if (has_blocks) pieces = m.blocks(m.teams->before[team] + pieces.first, pieces.count);
    if (!has_blocks && pieces.count == pieces.of) pieces = m.all();
    co_yield {step->kind, mates[step->peer], pieces};
  }
}

Plan among_leaders(Member m, Planner planner, bool has_blocks) {
  const auto& teams = *m.teams;
  const int team = teams.team_of[m.me];
  if (teams.place_of[m.me] != leaders_place(m, team)) co_return;
  const auto count = static_cast<int>(teams.members.size());
  auto plan = planner({count, team, teams.team_of[m.root]});
  while (const Step* step = plan.next()) {
    Pieces pieces = step->pieces;
    if (const int end = pieces.first + pieces.count; has_blocks) {
      const int first = teams.before[pieces.first];
      pieces = m.blocks(first, teams.before[end % count] + end / count * m.size - first);
    }
    co_yield {step->kind, teams.members[step->peer][leaders_place(m, step->peer)], pieces};
  }
}

}  // namespace forerun::model::collective
