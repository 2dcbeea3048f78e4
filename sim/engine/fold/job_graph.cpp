#include "engine/fold/job_graph.hpp"

#include <algorithm>

#include "model/mpi/mpi_model.hpp"
#include "ops/field_bits.hpp"

namespace forerun::engine {
namespace {

// Ports are searched one by one, and a graph of all pairs of ranks would take too much memory.
constexpr int max_ports = 256;

constexpr std::uint32_t unknown = -1;

enum class VertexKind : std::uint8_t { node, group, path, link, no_path };

}  // namespace

JobGraph::JobGraph(model::JobContext& job)
    : job_(job),
      transport_(job.get<model::MpiModel>().transport()),
      all_links_(job.engine.links()),
      node_vertices_(static_cast<Vertex>(job.placement.position_of(job.placement.nodes().back()) + 1)),
      no_path_(node_vertices_) {
  const NodeIndex first = job.placement.nodes().front();
  for (NodeIndex node = first; node <= job.placement.nodes().back(); ++node)
    graph.add_vertex(key_of(0, VertexKind::node, job.network.nodes().type_index(node)));
  graph.add_vertex(key_of(0, VertexKind::no_path));
}

void JobGraph::begin_rank(Rank rank) {
  rank_ = rank;
  groups_of_rank_ = 0;
}

// Most ranks have about as many ports as the first, and growing a table would copy it. The first rank may
// also be a leader with far more.
void JobGraph::end_rank(Colour operations) {
  graph.add_colour(vertex_of(rank_), operations + job_.placement[rank_].slot);
  for (PortTable* table : {&sends_, &receives_}) {
    constexpr std::size_t usual_ports = 32;
    if (table->starts.size() == 1)
      table->ports.reserve(std::min(table->ports.size(), usual_ports) * job_.placement.ranks());
    table->starts.push_back(static_cast<std::uint32_t>(table->ports.size()));
  }
  paths_.reserve(sends_.ports.capacity());
}

inline int JobGraph::PortTable::find_or_add(Port port) {
  const auto known = of_current_rank();
  const auto number = static_cast<int>(std::ranges::find(known, port) - known.begin());
  if (number == max_ports) throw NotFoldable();
  if (number == std::ssize(known)) ports.push_back(port);
  return number;
}

int JobGraph::send_port(Port port, std::optional<Vertex> path) {
  const int number = sends_.find_or_add(port);
  if (paths_.size() == sends_.ports.size()) return number;
  const bool is_local = vertex_of(port.peer) == vertex_of(rank_);
  paths_.push_back(is_local ? no_path_ : path ? *path : path_between_switches(port.peer, number));
  return number;
}

int JobGraph::receive_port(Port port) {
  return receives_.find_or_add(port);
}

bool JobGraph::has_send_port(Port port) const {
  return std::ranges::count(sends_.of_current_rank(), port) > 0;
}

JobGraph::Group& JobGraph::join(const Communicator& communicator) {
  if (communicator.id() >= std::ssize(groups_)) groups_.resize(communicator.id() + 1);
  Group& group = group_of(communicator);
  if (group.communicator == nullptr) {
    const auto is_on_this_node = [&](int member) {
      return vertex_of(communicator.rank_at(member)) == vertex_of(rank_);
    };
    group = {.communicator = &communicator,
             .vertex = graph.add_vertex(key_of(0, VertexKind::group, communicator.size())),
             .is_in_one_node = std::ranges::all_of(std::views::iota(0, communicator.size()), is_on_this_node),
             .ports = std::vector(communicator.size(), -1)};
  }
  if (int& port = group.ports[communicator.member_of(rank_)]; port < 0) port = groups_of_rank_++;
  return group;
}

Vertex JobGraph::vertex_of_link(LinkId link) {
  const auto [entry, is_new] = links_.try_emplace(link);
  if (is_new)
    entry.value() =
        graph.add_vertex(hash_values(VertexKind::link, all_links_[link].resource, all_links_[link].capacity));
  return entry->second;
}

Vertex JobGraph::add_route(const Route& route) {
  const Vertex path = graph.add_vertex(hash_values(VertexKind::path, route.latency));
  for (const auto& [link, share] : route.hops) {
    if (const auto owner = all_links_.owner_of(link)) {
      graph.add_edge(path, static_cast<Vertex>(job_.placement.position_of(owner->node)),
                     hash_values(all_links_[link].resource, owner->number, share));
    } else if (all_links_[link].can_limit) {
      graph.add_edge(path, vertex_of_link(link), hash_values(share));
    }
  }
  return path;
}

// The links of the two nodes follow from their types and the ranks' slots, so a message's path needs only the
// links between switches. Many channels share it, and usually the same port of the previous rank does.
Vertex JobGraph::path_between_switches(Rank receiver, std::size_t port) {
  attachments_.resize(job_.placement.ranks(), unknown);
  for (const Rank rank : {rank_, receiver}) {
    if (attachments_[rank] == unknown)
      attachments_[rank] = job_.network.attachment_of(transport_.endpoint_of(rank));
  }
  const std::uint64_t ends = std::uint64_t{attachments_[rank_]} << 32U | attachments_[receiver];
  if (port >= latest_paths_.size()) latest_paths_.resize(port + 1);
  KnownPath& latest = latest_paths_[port];
  if (latest.ends == ends) return latest.vertex;
  const auto [entry, is_new] = paths_by_ends_.try_emplace(mix(ends));
  if (is_new) {
    job_.network.route_between_switches(transport_.endpoint_of(rank_), transport_.endpoint_of(receiver),
                                        route_);
    entry.value() = add_route(route_);
  }
  latest = {ends, entry->second};
  return latest.vertex;
}

void JobGraph::distinguish_storage_links() {
  const auto storage = job_.machine.platform.top().child("storage");
  if (!storage.exists()) return;
  const int servers = count_storage_servers(storage) + count_buffer_servers(storage);
  const NodeIndex node = job_.placement.node_of(rank_);
  route_.clear();
  for (int nic = 0; nic < job_.node_of(rank_).nics; ++nic) {
    for (int server = 0; server < servers; ++server) {
      for (const bool writes : {true, false})
        job_.network.add_storage_path({node, static_cast<std::int16_t>(nic)}, server, writes, 1, route_);
    }
  }
  route_.merge_repeated_links();
  for (const auto& hop : route_.hops) {
    if (!all_links_.owner_of(hop.link)) graph.distinguish(vertex_of_link(hop.link));
  }
}

void JobGraph::add_channel_edges(Rank sender) {
  const auto& placement = job_.placement;
  const Vertex from = vertex_of(sender);
  const bool has_domains = job_.node_of(sender).gpu.domain_nodes > 1;
  const Vertex* path = paths_.data() + sends_.starts[sender];
  for (std::uint64_t port = 0; const auto& [receiver, context] : send_ports(sender)) {
    const auto at_receiver = receive_ports(receiver);
    const auto found = std::ranges::find(at_receiver, Port{sender, context});
    if (found == at_receiver.end()) throw NotFoldable();
    const bool shares_domain = has_domains && job_.network.nodes().share_domain(placement.node_of(sender),
                                                                                placement.node_of(receiver));
    const std::uint64_t ports = port++ * max_ports + (found - at_receiver.begin());
    const std::uint64_t slots =
        std::uint64_t{1} * placement[sender].slot * (1U << 20U) + placement[receiver].slot;
    const std::uint64_t label = (slots * max_ports * max_ports + ports) * 2 + (shares_domain ? 1 : 0);
    if (*path == no_path_) {
      graph.add_colour(from, label);
    } else {
      graph.add_edge(from, vertex_of(receiver), *path, label);
    }
    ++path;
  }
}

// The label of a member tells which other members are on its node, and in what order.
void JobGraph::add_member_edges(const Group& group) {
  const Communicator& members = *group.communicator;
  tsl::robin_map<Vertex, Colour> on_node;
  for (int member = 0; member < members.size(); ++member) {
    const Rank rank = members.rank_at(member);
    Colour& slots = on_node[vertex_of(rank)];
    slots = key_of(slots, job_.placement[rank].slot, group.ports[member]);
  }
  for (const auto& [node, slots] : on_node) graph.add_edge(group.vertex, node, slots);
}

void JobGraph::finish() {
  graph.reserve_edges(graph.edges() + sends_.ports.size() + node_vertices_);
  for (Rank rank = 0; rank < job_.placement.ranks(); ++rank) add_channel_edges(rank);
  for (const Group& group : groups_) {
    if (group.communicator != nullptr) add_member_edges(group);
  }
}

}  // namespace forerun::engine
