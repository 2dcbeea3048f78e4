// The interface for the wiring of the switches. Routes are computed instead of stored, so a large topology
// needs no memory.
#pragma once

#include <memory>
#include <vector>

#include "config/section.hpp"
#include "fabric/links.hpp"
#include "platform/nodes.hpp"

namespace forerun::inline fabric {

// One adapter. Storage servers are numbered after the nodes.
struct Port {
  int host;
  int nic;
};

class Topology {
 public:
  virtual ~Topology() = default;

  // Adds the links between the switches of two ports to the route, for the fraction `share` of a flow.
  // Returns the number of links that a message crosses between them. Each has the latency of
  // `TopologyPlan::link`, and a topology adds any difference from that to the route's latency.
  virtual int cross(Port from, Port to, double share, Route& route) = 0;

  // Returns the number of a node's switch, if `cross` gives the same for all ports of that switch.
  virtual std::optional<std::size_t> switch_of(Port /*port*/) const { return std::nullopt; }
  // Whether `switch_of` gives one number for all ports of a node.
  virtual bool has_one_switch_per_node() const { return false; }

  // Called for each node of a job when the job is placed.
  virtual void occupy(NodeIndex /*node*/) {}
};

enum class Routing : std::uint8_t { fixed, spread, adaptive, ecmp };

struct TopologyPlan {
  const Section& network;
  const Nodes& nodes;
  int servers;
  int server_nics;
  LinkSpec link;
  bool spreads;  // whether the routing is `spread`
  Links& links;
  Routing routing;
};

// A node's adapters together, in links of the network's bandwidth.
double links_of_node(const NodeType& node, const LinkSpec& link);

// Returns the latency that `key` gives to a tier of links, minus the network's common latency.
Seconds extra_latency(const TopologyPlan& plan, const Parameter<Seconds>& key);

struct TopologyModel {
  const Schema* schema;
  std::unique_ptr<Topology> (*make)(const TopologyPlan& plan);
  // The routings that the topology has besides `static` and `spread`.
  std::vector<Routing> routings;
};

extern const TopologyModel star_model;
extern const TopologyModel fat_tree_model;
extern const TopologyModel dragonfly_model;
extern const TopologyModel torus_model;

const std::vector<TopologyModel>& topology_models();
std::string topology_names();  // separated by spaces, as the choices of a parameter

// A program that links the library calls this before it reads a platform.
void add_topology(const TopologyModel& model);

// Returns the topology that the parameter's value names.
const TopologyModel& topology_named(const Section& network, Parameter<std::string> parameter);

// Refuses unknown keys, and keys of another topology. Such a key only gets a warning if it comes from another
// file than the topology's name, so that `extends` and `--set` can change just the topology.
std::vector<std::string> check_topology_keys(const Section& network, const Schema& common,
                                             const TopologyModel& chosen);

// The resource for links whose only parameter is the network's link bandwidth.
Resource link_resource(const LinkSpec& link, const std::string& kind);

}  // namespace forerun::inline fabric
