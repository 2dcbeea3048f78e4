// The classes of equivalent nodes in a job, of which only one representative each is simulated. By default
// every node is a class of its own. engine/fold/find_fold.hpp finds the classes, and argues why this is
// exact.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "fabric/links.hpp"
#include "ops/communicator.hpp"

namespace forerun::model {

// The messages from one rank to another within one matching context.
struct Channel {
  Rank sender;
  Rank receiver;
  int context;

  // The contexts of MPI are not negative; see Envelope.
  static int nccl_context(const Communicator& communicator) { return -1 - communicator.id(); }

  auto operator<=>(const Channel&) const = default;  // NOLINT(modernize-use-nullptr)
};

class Fold {
 public:
  // A class of nodes, or of links between switches.
  template <class Id>
  struct Class {
    Id representative;
    int size;
  };

  // A communicator that runs collectives, and that has simulated members.
  struct FoldedCommunicator {
    int copies = 1;              // the communicators of its class
    bool acts_as_whole = false;  // Some collective between nodes is simulated for all members together.
    // For each simulated member, the number of members that it represents in such a collective.
    std::unordered_map<Rank, int> represented;
  };

  struct Classes {
    std::vector<Class<NodeIndex>> nodes;  // by the position of a node
    std::unordered_map<LinkId, Class<LinkId>> links;
    std::unordered_map<int, FoldedCommunicator> communicators;  // by id
    std::map<Channel, Channel> twins;                           // for channels between nodes
  };

  Fold(const Placement& placement, Links& links) : placement_(placement), links_(links) {}

  void use(Classes classes) { classes_ = std::move(classes); }
  bool is_used() const { return !classes_.nodes.empty(); }

  bool is_simulated(Rank rank) const {
    return !is_used() || class_of(placement_.node_of(rank)).representative == placement_.node_of(rank);
  }
  // The number of ranks in the rank's class.
  int multiplicity(Rank rank) const { return is_used() ? multiplicity_of_node(placement_.node_of(rank)) : 1; }
  int multiplicity_of_node(NodeIndex node) const { return is_used() ? class_of(node).size : 1; }

  int simulated_members(const Communicator& communicator) const;
  // Returns null if the job is not folded. The communicator must have run a collective.
  const FoldedCommunicator* find(const Communicator& communicator) const {
    return is_used() ? &classes_.communicators.at(communicator.id()) : nullptr;
  }

  // Given a channel from a simulated rank, returns the channel of the same class to a simulated rank.
  Channel twin_of(const Channel& channel) const;

  // Moves a route to the representatives of its links, and gives each the load that `copies` equivalent flows
  // put on one link of its class.
  void fold_route(Route& route, int copies);

 private:
  const Class<NodeIndex>& class_of(NodeIndex node) const {
    return classes_.nodes[placement_.position_of(node)];
  }
  const Class<LinkId>& class_of_link(LinkId link);

  const Placement& placement_;
  Links& links_;
  Classes classes_;
};

}  // namespace forerun::model
