// How switches are wired. Routes are computed, not stored, so a topology's size costs nothing.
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

  // Adds the links between the switches of two ports, for the part `share` of a flow.
  // Returns how many links a message crosses there.
  virtual int cross(Port from, Port to, double share, Route& route) = 0;

  // Hears of each node that a job will run on, before any traffic.
  virtual void occupy(NodeIndex /*node*/) {}
};

struct TopologyPlan {
  const Section& network;
  const Nodes& nodes;
  int servers;
  int server_nics;
  LinkSpec link;
  bool spreads;
  Links& links;
};

struct TopologyModel {
  const Schema* schema;
  std::unique_ptr<Topology> (*make)(const TopologyPlan& plan);
};

extern const TopologyModel star_model;
extern const TopologyModel fat_tree_model;
extern const TopologyModel dragonfly_model;
extern const TopologyModel torus_model;

const std::vector<TopologyModel>& topology_models();
std::string topology_names();  // between spaces, as the choices of a parameter

// For a program that links the library, before it reads a platform.
void add_topology(const TopologyModel& model);

// The model that a parameter names.
const TopologyModel& topology_named(const Section& network, Parameter<std::string> parameter);

// Refuses unknown keys, and those of another topology. Where such a key is written elsewhere than the
// topology, it gets only a warning, so that `extends` and `--set` can change the topology alone.
std::vector<std::string> check_topology_keys(const Section& network, const Schema& common,
                                             const TopologyModel& chosen);

// For links that are limited by the network's link rate alone.
Resource link_resource(const LinkSpec& link, const std::string& kind);

}  // namespace forerun::inline fabric
