// A job as a graph. Its vertices are the nodes, the communicators, the paths of flows, and the links between
// switches. A link that belongs to a node is part of that node's vertex. A link that can never limit a flow,
// such as an uplink of a non-blocking tree, is left out here and in the folded run.
//
// A rank numbers its channels, and its communicators, in the order in which it first uses them. These ports
// replace the peers in its operations, so that ranks can be compared. Ports also make each channel unique at
// both of its nodes, which is why a channel has exactly one twin.
#pragma once

#include <tsl/robin_map.h>

#include <span>

#include "engine/fold/colour_refinement.hpp"
#include "model/mpi/transport.hpp"

namespace forerun::engine {

// Thrown as soon as it is clear that the job cannot be folded.
struct NotFoldable {};

class JobGraph {
 public:
  struct Port {
    Rank peer;
    int context;

    bool operator==(const Port&) const = default;
  };

  // A communicator that runs collectives.
  struct Group {
    const Communicator* communicator = nullptr;
    Vertex vertex = 0;
    bool is_in_one_node = false;
    bool acts_as_whole = false;  // Some collective is simulated for all members together.
    std::vector<int> ports;      // of each member, or -1 if the member never uses the communicator
  };

  explicit JobGraph(model::JobContext& job);

  // Describe the ranks one after another, each between these two calls. They must be ranks 0, 1, 2 and so on
  // if `finish` is to be called.
  void begin_rank(Rank rank);
  void end_rank(Colour operations);
  void finish();

  // Each returns the port. A channel between nodes takes MPI's route, unless `add_route` has given its path.
  int send_port(Port port, std::optional<Vertex> path = {});
  int receive_port(Port port);
  bool has_send_port(Port port) const;
  Group& join(const Communicator& communicator);
  Group& group_of(const Communicator& communicator) { return groups_[communicator.id()]; }

  // Returns a new vertex for a flow over this route.
  Vertex add_route(const Route& route);
  void distinguish_node() { graph.distinguish(vertex_of(rank_)); }
  void distinguish_storage_links();

  Vertex vertex_of(Rank rank) const {
    return static_cast<Vertex>(job_.placement.position_of(job_.placement.node_of(rank)));
  }
  Vertex node_vertices() const { return node_vertices_; }
  std::span<const Port> send_ports(Rank rank) const { return sends_.of(rank); }
  std::span<const Port> receive_ports(Rank rank) const { return receives_.of(rank); }
  const std::vector<Group>& groups() const { return groups_; }
  const tsl::robin_map<LinkId, Vertex>& links() const { return links_; }

  ColouredGraph graph;

 private:
  // The ports of all ranks, one rank after another.
  struct PortTable {
    std::vector<Port> ports;
    std::vector<std::uint32_t> starts{0};

    std::span<const Port> of(Rank rank) const {
      return {ports.data() + starts[rank], ports.data() + starts[rank + 1]};
    }
    std::span<const Port> of_current_rank() const { return std::span(ports).subspan(starts.back()); }
    int find_or_add(Port port);
  };

  struct KnownPath {
    std::uint64_t ends = -1;
    Vertex vertex = 0;
  };

  Vertex vertex_of_link(LinkId link);
  Vertex path_between_switches(Rank receiver, std::size_t port);
  void add_channel_edges(Rank sender);
  void add_member_edges(const Group& group);

  model::JobContext& job_;
  const model::Transport& transport_;
  Links& all_links_;
  Vertex node_vertices_;
  Vertex no_path_;
  Rank rank_ = 0;
  int groups_of_rank_ = 0;

  PortTable sends_;
  PortTable receives_;
  std::vector<Vertex> paths_;  // of each of `sends_.ports`
  std::vector<Group> groups_;  // by the id of a communicator
  tsl::robin_map<LinkId, Vertex> links_;

  std::vector<std::uint32_t> attachments_;               // of each rank, once it is needed
  tsl::robin_map<std::uint64_t, Vertex> paths_by_ends_;  // by a hash of two attachments
  std::vector<KnownPath> latest_paths_;                  // by port
  Route route_;
};

}  // namespace forerun::engine
