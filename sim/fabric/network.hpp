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

  // Called for each node of a job when the job is placed. Adaptive routing depends on which nodes are in use.
  virtual void occupy(NodeIndex /*node*/) {}

  // Replaces `route`. The route within one node is that node's memory bus.
  virtual void route(Endpoint from, Endpoint to, Route& route) = 0;

  // Like `route`, but it may leave out the links that belong to the two nodes, which must differ.
  virtual void route_between_switches(Endpoint from, Endpoint to, Route& path) { route(from, to, path); }
  // Returns a number that two endpoints share only if their routes between switches are the same.
  virtual std::uint32_t attachment_of(Endpoint endpoint) { return endpoint.node; }

  // If adapters have a message rate, adds the links that model it. On those links, one byte represents one
  // message.
  virtual void add_message_rates(Endpoint /*from*/, Endpoint /*to*/, Route& /*route*/) {}

  // Returns the memory bus of a node, which compute shares with messages and copies.
  virtual LinkId memory(NodeIndex node) = 0;

  // Adds the fraction `share` of a flow between a client and a storage server to the route, and returns its
  // latency.
  virtual Seconds add_storage_path(Endpoint client, int server, bool writes, double share, Route& route) = 0;

  // Adds only the server's own link, for a flow between two servers.
  virtual void add_server_link(int /*server*/, bool /*writes*/, double /*share*/, Route& /*route*/) {}

  // The resource to report when a run mostly waits for the network's latency.
  virtual Resource latency() const = 0;

  virtual std::vector<std::string> warnings() const = 0;
  virtual std::vector<std::string> notes() const = 0;
};

std::unique_ptr<Network> make_network(const Platform& platform, Links& links);

std::vector<const Schema*> network_schemas();

// The keys of `platform.storage` that describe how the servers are connected.
extern const Schema storage_wiring_schema;
int count_storage_servers(const Section& storage);

// Burst-buffer servers are connected like the data servers, and are numbered after them.
int count_buffer_servers(const Section& storage);

}  // namespace forerun::inline fabric
