#include "engine/fold/find_fold.hpp"

#include <set>

#include "core/error.hpp"
#include "engine/fold/rank_outline.hpp"

namespace forerun::engine {
namespace {

using model::Fold;
using Classes = std::vector<ColouredGraph::Class>;

// A smaller job takes too little time to be worth folding.
constexpr int min_ranks = 32;

// A round costs about 1% of simulating one message on each channel. More rounds are only needed where an
// irregularity spreads from neighbour to neighbour, and then few nodes stay alike.
constexpr int max_rounds = 64;

// This rules out a job with jitter before all its ranks are read.
bool has_alike_nodes_in_sample(model::JobContext& job, workload::Workload& workload) {
  constexpr std::size_t sample_size = 32;
  JobGraph graph(job);
  RankOutline outline(job, workload, graph);
  std::set<Colour> seen;
  for (Rank rank = 0; rank < job.placement.ranks() && seen.size() < sample_size; ++rank) {
    if (job.placement[rank].slot == 0 && !seen.insert(outline.read(rank)).second) return true;
  }
  return false;
}

// Turns the classes of a graph's vertices into those of a Fold.
class FoldBuilder {
 public:
  FoldBuilder(const Placement& placement, const JobGraph& graph, const Classes& classes)
      : placement_(placement), graph_(graph), classes_(classes) {
    for (Rank rank = 0; rank < placement.ranks(); ++rank) {
      if (const Vertex node = graph.vertex_of(rank); classes[node].first == node)
        ranks_on_[node].push_back(rank);
    }
  }

  Fold::Classes build() {
    for (Vertex node = 0; node < graph_.node_vertices(); ++node)
      fold_.nodes.push_back(
          {placement_.nodes().front() + static_cast<NodeIndex>(classes_[node].first), classes_[node].size});
    add_links();
    for (const auto& [node, ranks] : ranks_on_) {
      for (const Rank rank : ranks) add_twins(rank);
    }
    for (const auto& group : graph_.groups()) {
      if (group.communicator != nullptr) add_communicator(group);
    }
    return std::move(fold_);
  }

 private:
  Rank representative_of(Rank rank) const {
    return ranks_on_.at(classes_[graph_.vertex_of(rank)].first)[placement_[rank].slot];
  }

  void add_links() {
    std::unordered_map<Vertex, LinkId> representatives;
    for (const auto& [link, vertex] : graph_.links()) {
      if (classes_[vertex].first == vertex) representatives[vertex] = link;
    }
    for (const auto& [link, vertex] : graph_.links())
      fold_.links[link] = {representatives.at(classes_[vertex].first), classes_[vertex].size};
  }

  void add_twins(Rank sender) {
    for (const auto& [receiver, context] : graph_.send_ports(sender)) {
      const auto ports = graph_.receive_ports(receiver);
      const auto port = std::ranges::find(ports, JobGraph::Port{sender, context}) - ports.begin();
      const Rank representative = representative_of(receiver);
      const auto& twin = graph_.receive_ports(representative)[port];
      fold_.twins[{sender, receiver, context}] = {twin.peer, representative, twin.context};
    }
  }

  // A collective that acts as a whole needs the representative of each of its members, in the same role.
  void add_communicator(const JobGraph::Group& group) {
    const Communicator& members = *group.communicator;
    Fold::FoldedCommunicator folded{classes_[group.vertex].size, group.acts_as_whole};
    for (int member = 0; member < members.size(); ++member) {
      const Vertex node = graph_.vertex_of(members.rank_at(member));
      if (classes_[node].first == node) folded.represented[members.rank_at(member)] = 0;
    }
    if (folded.represented.empty()) return;
    for (int member = 0; member < members.size() && group.acts_as_whole; ++member) {
      const auto found = folded.represented.find(representative_of(members.rank_at(member)));
      if (found == folded.represented.end() ||
          group.ports[members.member_of(found->first)] != group.ports[member])
        throw NotFoldable();
      ++found->second;
    }
    fold_.communicators[members.id()] = std::move(folded);
  }

  const Placement& placement_;
  const JobGraph& graph_;
  const Classes& classes_;
  std::unordered_map<Vertex, std::vector<Rank>> ranks_on_;  // each representative node, by slot
  Fold::Classes fold_;
};

}  // namespace

FoldSearch find_fold(model::JobContext& job, workload::Workload& workload) {
  const auto& placement = job.placement;
  if (placement.ranks() < min_ranks || job.engine.links().routes_by_load()) return {};
  const auto leaves_too_many_nodes = [&](const Classes& classes) {
    const auto is_representative = [&](NodeIndex node) {
      return classes[placement.position_of(node)].first == placement.position_of(node);
    };
    return 2 * std::ranges::count_if(placement.nodes(), is_representative) > std::ssize(placement.nodes());
  };
  try {
    if (!has_alike_nodes_in_sample(job, workload)) return {};
    JobGraph graph(job);
    RankOutline outline(job, workload, graph);
    for (Rank rank = 0; rank < placement.ranks(); ++rank) outline.read(rank);
    graph.finish();
    const auto classes = graph.graph.refine(max_rounds, leaves_too_many_nodes);
    if (!classes) return {};
    return {FoldBuilder(placement, graph, *classes).build(), outline.effort()};
  } catch (const NotFoldable&) {
    return {};
  } catch (const InputError&) {
    return {};  // The run reports the error, if it gets that far.
  }
}

}  // namespace forerun::engine
