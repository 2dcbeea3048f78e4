// A network described in YAML. Each adapter and each storage server has a full-duplex link into a topology of
// switches.
#include "fabric/network.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "core/random.hpp"
#include "fabric/node_memory.hpp"
#include "fabric/simgrid/xml_network.hpp"
#include "fabric/topology/topology.hpp"

namespace forerun::inline fabric {
namespace {

constexpr Parameter<std::string> topology{"topology", "star", "Topology of the network's switches"};
constexpr Parameter<Bandwidth> bandwidth{"link.bandwidth", required,
                                         "Bandwidth of every network link, in each direction", positive};
constexpr Parameter<Seconds> link_latency{"link.latency", required,
                                          "Latency of every network link, including its switch"};
constexpr Parameter<Frequency> message_rate{
    "message_rate", no_default,
    "MPI messages per second that an adapter can send, and that it can receive; unlimited by default",
    positive};
constexpr Parameter<std::string> routing{
    "routing", "spread",
    "static uses one fixed path for each destination; spread balances traffic ideally over parallel paths; "
    "adaptive chooses a dragonfly's paths by their load; ecmp hashes connections to a fat tree's uplinks",
    "static spread adaptive ecmp"};

constexpr Parameter<int> servers{"servers", required, "Number of the file system's data servers",
                                 Range{1, 1 << 16}};
constexpr Parameter<int> buffer_servers{"burst_buffer.servers", required,
                                        "Number of the burst buffer's servers", Range{1, 1 << 16}};
constexpr Parameter<int> server_nics{"nics", "1", "Number of network links of each storage server",
                                     Range{1, 1024}};
constexpr Parameter<Bandwidth> server_bandwidth{
    "link.bandwidth", no_default, "Bandwidth of a storage server's link; network.link.bandwidth by default",
    positive};
constexpr Parameter<Seconds> server_latency{
    "link.latency", no_default, "Latency of a storage server's link; network.link.latency by default"};
constexpr Parameter<std::string> attachment{
    "network", "compute",
    "Network that carries file data; on a separate network, each node has one extra link like a server's",
    "compute separate"};

const Schema network_schema{"network",
                            "platform.network",
                            "The interconnect",
                            {topology, bandwidth, link_latency, message_rate, routing}};

// The two directions of a link have consecutive numbers.
std::size_t directed_link_number(std::size_t link, bool outbound) {
  return 2 * link + (outbound ? 0 : 1);
}

struct StorageWiring {
  int nics;
  LinkSpec link;
  bool is_separate;
  Links::Family& servers;
  Links::Family& clients;
};

StorageWiring read_wiring(const Section& storage, const LinkSpec& network_link, Links& links) {
  const LinkSpec link{storage.get_if_given(server_bandwidth).value_or(network_link.bandwidth),
                      storage.get_if_given(server_latency).value_or(network_link.latency)};
  const std::string path = "platform.storage.link.bandwidth";
  const auto family = [&](const std::string& name, const std::string& owner,
                          Bandwidth rate) -> Links::Family& {
    return links.add_family(name,
                            {path, subsystem::storage, "the busiest " + owner + " moves " + to_string(rate),
                             set_option(path, link.bandwidth * 2)});
  };
  const int nics = storage.get(server_nics);
  return {nics, link, storage.get(attachment) == "separate",
          family("server links", "server's link", link.bandwidth * nics),
          family("storage links of nodes", "node's storage link", link.bandwidth)};
}

class SwitchedNetwork : public Network {
 public:
  SwitchedNetwork(const Platform& platform, Links& links)
      : section_(platform.top().child("network")),
        nodes_(read_nodes(platform.top())),
        max_nics_(nodes_.max_nics()),
        memory_(nodes_, links),
        topology_(read_topology(platform, links)) {
    auto* common = &links.add_family("node links", link_resource(link_, "node link"));
    for (const auto& type : nodes_.types()) {
      const auto path = type.path_of("nic_bandwidth");
      const auto rate = type.nic_bandwidth;
      adapters_.push_back(
          rate ? &links.add_family("node links", {path, subsystem::network,
                                                  "the busiest node link moves " + to_string(*rate),
                                                  set_option(path, *rate * 2)})
               : common);
      adapters_.back()->of_nodes(directed_link_number(max_nics_, true));
    }
    if (const auto storage = platform.top().child("storage"); storage.exists()) {
      storage_.emplace(read_wiring(storage, link_, links));
    }
    if (const auto rate = section_.get_if_given(message_rate)) {
      const std::string path = "platform.network.message_rate";
      messages_per_second_ = *rate * Bytes(1);
      message_rates_ = &links.add_family(
          "adapters' messages",
          {path, subsystem::network, "the busiest adapter passes its limit of " + to_string(*rate),
           set_option(path, *rate * 2)});
      message_rates_->of_nodes(directed_link_number(max_nics_, true));
    }
  }

  const Nodes& nodes() const override { return nodes_; }
  LinkId memory(NodeIndex node) override { return memory_.of(node); }

  void occupy(NodeIndex node) override {
    if (topology_) topology_->occupy(node);
  }

  void route(Endpoint from, Endpoint to, Route& route) override {
    route.clear();
    if (from.node == to.node) {
      memory_.add_copy(from.node, from.socket, to.socket, route);
      route.latency = nodes_[from.node].memory_latency;
      return;
    }
    add_stripes(from, to, true, route);
  }

  void route_between_switches(Endpoint from, Endpoint to, Route& route) override {
    route.clear();
    add_stripes(from, to, false, route);
  }

  // The adapters of a striped endpoint may be attached to several switches.
  std::uint32_t attachment_of(Endpoint endpoint) override {
    const auto first_switch = topology_->switch_of({endpoint.node, endpoint.first_nic});
    const auto place = first_switch ? *first_switch : number_of({endpoint.node, endpoint.first_nic}, true);
    const auto key = key_of(place, endpoint.nics, endpoint.nics > 1 ? endpoint.first_nic : 0);
    return attachments_.try_emplace(key, attachments_.size()).first->second;
  }

  void add_message_rates(Endpoint from, Endpoint to, Route& route) override {
    if (message_rates_ == nullptr) return;
    for (const auto& [end, outbound] : {std::pair(from, true), std::pair(to, false)}) {
      for (int nic = end.first_nic; nic < end.first_nic + end.nics; ++nic)
        route.add(message_rates_->at(number_of({end.node, nic}, outbound), messages_per_second_),
                  1.0 / end.nics);
    }
  }

  void add_server_link(int server, bool writes, double share, Route& route) override {
    auto& wiring = storage_.value();
    route.add(wiring.servers.at(directed_link_number(server, !writes), wiring.link.bandwidth * wiring.nics),
              share);
  }

  Seconds add_storage_path(Endpoint client, int server, bool writes, double share, Route& route) override {
    auto& [nics, link, is_separate, server_links, client_links] = storage_.value();
    add_server_link(server, writes, share, route);
    if (is_separate) {
      route.add(client_links.at(directed_link_number(client.node, writes), link.bandwidth), share);
      return link.latency * 2;
    }
    const int stripes = std::lcm<int>(client.nics, nics);
    const Seconds earlier_latency = std::exchange(route.latency, {});
    for (int stripe = 0; stripe < stripes; ++stripe) {
      const Port near{client.node, client.first_nic + stripe % client.nics};
      const Port far{nodes_.size() + server, stripe % nics};
      route.add(adapter(near, writes), share / stripes);
      cross(writes ? near : far, writes ? far : near, share / stripes, link_.latency + link.latency, route);
    }
    return std::exchange(route.latency, earlier_latency);
  }

  Resource latency() const override {
    const std::string path = "platform.network.link.latency";
    return {path, subsystem::latency,
            "a rank waits for messages to cross links of " + to_string(link_.latency) + " each",
            set_option(path, link_.latency / 2)};
  }

  std::vector<std::string> warnings() const override { return warnings_; }

  std::vector<std::string> notes() const override {
    if (section_.has(routing) || section_.is_word(topology, "star")) return {};
    return {
        "Routing is assumed to be ideally adaptive; use --set platform.network.routing=static for fixed "
        "routes."};
  }

 private:
  std::unique_ptr<Topology> read_topology(const Platform& platform, Links& links) {
    const auto storage = platform.top().child("storage");
    if (!section_.exists() && nodes_.size() == 1 && !storage.exists()) return nullptr;
    const auto& model = topology_named(section_, topology);
    warnings_ = check_topology_keys(section_, network_schema, model);
    link_ = {section_.get(bandwidth), section_.get(link_latency)};
    const bool holds_servers = storage.exists() && storage.get(attachment) == "compute";
    const auto chosen = section_.choice<Routing>(routing);
    if (chosen > Routing::spread && std::ranges::count(model.routings, chosen) == 0)
      section_.fail(
          routing, "is not a routing of a " + std::string(model.schema->name),
          "adaptive is for a dragonfly, and ecmp for a fat tree; static and spread suit every topology");
    return model.make(
        {section_, nodes_, holds_servers ? storage.get(servers) + count_buffer_servers(storage) : 0,
         holds_servers ? storage.get(server_nics) : 0, link_, chosen == Routing::spread, links, chosen});
  }

  // Stripes between the same two switches take the same path.
  void add_stripes(Endpoint from, Endpoint to, bool with_adapters, Route& route) {
    const auto add_adapters = [&](Endpoint end, bool outbound) {
      for (int nic = end.first_nic; with_adapters && nic < end.first_nic + end.nics; ++nic)
        route.add(adapter({end.node, nic}, outbound), 1.0 / end.nics);
    };
    const int stripes = (from.nics == 1 && to.nics == 1) || topology_->has_one_switch_per_node()
                            ? 1
                            : std::lcm(from.nics, to.nics);
    add_adapters(from, true);
    cross({from.node, from.first_nic}, {to.node, to.first_nic}, 1.0 / stripes, link_.latency * 2, route);
    for (int stripe = 1; stripe < stripes; ++stripe)
      cross({from.node, from.first_nic + stripe % from.nics}, {to.node, to.first_nic + stripe % to.nics},
            1.0 / stripes, link_.latency * 2, route);
    add_adapters(to, false);
    if (stripes > 1) route.merge_repeated_links();
  }

  // Raises the route's latency to that of this path, whose links to the two hosts take `at_ends`.
  void cross(Port from, Port to, double share, Seconds at_ends, Route& route) {
    const Seconds longest = std::exchange(route.latency, at_ends);
    const int links = topology_->cross(from, to, share, route);
    route.latency = std::max(longest, route.latency + link_.latency * links);
  }

  std::size_t number_of(Port port, bool outbound) const {
    return directed_link_number(static_cast<std::size_t>(port.host) * max_nics_ + port.nic, outbound);
  }

  LinkId adapter(Port port, bool outbound) {
    return adapters_[nodes_.type_index(port.host)]->at(
        number_of(port, outbound), nodes_[port.host].nic_bandwidth.value_or(link_.bandwidth));
  }

  Section section_;
  Nodes nodes_;
  int max_nics_;
  NodeMemory memory_;
  LinkSpec link_;
  std::vector<std::string> warnings_;
  std::unique_ptr<Topology> topology_;
  std::vector<Links::Family*> adapters_;  // by node type
  Links::Family* message_rates_ = nullptr;
  Bandwidth messages_per_second_;
  std::optional<StorageWiring> storage_;
  tsl::robin_map<std::uint64_t, std::uint32_t> attachments_;  // by a hash
};

}  // namespace

const Schema storage_wiring_schema{
    "storage-network",
    "platform.storage",
    "The file system's servers and their links",
    {servers, buffer_servers, server_nics, server_bandwidth, server_latency, attachment}};

int count_storage_servers(const Section& storage) {
  return storage.get(servers);
}

int count_buffer_servers(const Section& storage) {
  return storage.child("burst_buffer").exists() ? storage.get(buffer_servers) : 0;
}

std::unique_ptr<Network> make_network(const Platform& platform, Links& links) {
  if (const auto xml = platform.simgrid_xml()) return make_xml_network(*xml, links);
  return std::make_unique<SwitchedNetwork>(platform, links);
}

std::vector<const Schema*> network_schemas() {
  static const auto names = topology_names();
  static Schema with_choices = network_schema;
  std::ranges::find(with_choices.parameters, topology.name, &Declaration::name)->choices = names;
  std::vector<const Schema*> schemas{&with_choices};
  for (const auto& model : topology_models()) schemas.push_back(model.schema);
  schemas.push_back(&storage_wiring_schema);
  return schemas;
}

}  // namespace forerun::inline fabric
