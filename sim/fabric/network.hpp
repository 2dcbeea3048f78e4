// The nodes of a machine and the routes between them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fabric/links.hpp"
#include "platform/placement.hpp"
#include "platform/platform.hpp"

namespace forerun::inline fabric {

class Network {
 public:
  virtual ~Network() = default;

  virtual const Nodes& nodes() const = 0;

  // Hears of each node that a job will run on, before any traffic.
  virtual void occupy(NodeIndex /*node*/) {}

  // Replaces `route`. Within one node it is the node's memory.
  virtual void route(Endpoint from, Endpoint to, Route& route) = 0;

  // Where adapters pass only so many messages a second, adds links on which a message counts as a byte.
  virtual void add_message_rates(Endpoint /*from*/, Endpoint /*to*/, Route& /*route*/) {}

  // The memory bus of a node, which compute uses too.
  virtual LinkId memory(NodeIndex node) = 0;

  // Adds the part `share` of a flow between a client and a storage server, and returns its latency.
  virtual Seconds add_storage_path(Endpoint client, int server, bool writes, double share, Route& route) = 0;

  // What limits a run that mostly waits for messages to cross the network.
  virtual Resource latency() const = 0;

  virtual std::vector<std::string> warnings() const = 0;
  virtual std::vector<std::string> notes() const = 0;
};

std::unique_ptr<Network> make_network(const Platform& platform, Links& links);

std::vector<const Schema*> network_schemas();

// The part of `platform.storage` that says how its servers are wired.
extern const Schema storage_wiring_schema;
int count_storage_servers(const Section& storage);

// They are wired as the others are, and numbered after them.
int count_buffer_servers(const Section& storage);

}  // namespace forerun::inline fabric
