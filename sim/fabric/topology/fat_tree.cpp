// A fat tree of two or three levels. A leaf's uplinks have the bandwidth of its downlinks divided by the
// oversubscription. Static routing picks the uplink by destination, as D-mod-k does (Zahavi, 2010), and
// spread routing pools the uplinks. ECMP picks each level's uplink by a hash of the connection. Storage
// servers are attached to the top of the tree, without oversubscription.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/random.hpp"
#include "fabric/topology/topology.hpp"
#include "result/remedy.hpp"

namespace forerun::inline fabric {
namespace {

constexpr Range taper_range{1, 1024};
constexpr Range fan_out{1, 1 << 16};

constexpr Parameter<int> nodes_per_leaf{"nodes_per_leaf", "16", "Number of nodes attached to one leaf switch",
                                        fan_out};
constexpr Parameter<double> leaf_taper{"oversubscription", "1",
                                       "Ratio of a leaf switch's downlink bandwidth to its uplink bandwidth",
                                       taper_range};
constexpr Parameter<bool> rails{
    "rails", "false",
    "Whether the tree is rail-optimised: the Nth adapter of each node connects to a leaf of the Nth rail"};
constexpr Parameter<int> leaves_per_pod{
    "leaves_per_pod", no_default,
    "Number of leaf switches in one pod, counted on one rail; if it is given, the tree has a third level",
    fan_out};
constexpr Parameter<double> pod_taper{
    "core_oversubscription", "1",
    "Ratio of the downlink bandwidth of a pod's spine switches to their uplink bandwidth", taper_range};

constexpr Parameter<Seconds> spine_latency{
    "spine_latency", no_default,
    "Latency of a link between a leaf and a spine switch; link.latency by default"};
constexpr Parameter<Seconds> core_latency{
    "core_latency", no_default,
    "Latency of a link between a spine and a core switch; link.latency by default"};

constexpr Parameter<int> ecmp_connections{
    "ecmp.connections", "1",
    "With ecmp routing, the number of connections that share the traffic from one adapter to another evenly",
    Range{1, 256}};
constexpr Parameter<int> ecmp_seed{
    "ecmp.seed", "0", "With ecmp routing, the seed of the switches' hash; each seed gives other collisions"};

const Schema fat_tree_schema{
    "fat-tree",
    "platform.network",
    "A fat tree of leaf and spine switches, and optionally of pods under core switches",
    {nodes_per_leaf, leaf_taper, rails, leaves_per_pod, pod_taper, spine_latency, core_latency,
     ecmp_connections, ecmp_seed}};

// The links from one level of switches to the next. A width is a number of links, and may be fractional.
class Level {
 public:
  Level(const TopologyPlan& plan, const Parameter<double>& taper, const std::string& name,
        std::vector<double> downlink_widths)
      : widths_(std::move(downlink_widths)), bandwidth_(plan.link.bandwidth), spreads_(plan.spreads) {
    const double ratio = plan.network.get(taper);
    for (auto& width : widths_) width /= ratio;
    if (!spreads_) stride_ = static_cast<std::size_t>(std::ceil(*std::ranges::max_element(widths_)));

    const auto path = plan.network.path_of(taper.name).insert(0, "platform.");
    auto resource = link_resource(plan.link, name + " uplink");
    if (ratio > 1) {
      resource = {path, resource.subsystem,
                  fmt::format("the uplinks of the busiest {}, tapered {:g}:1, are full", name, ratio),
                  set_option(path, 1)};
    } else if (!spreads_) {
      resource.remedy = set_option("platform.network.routing", "spread");
    }
    family_ = &plan.links.add_family(name + " uplinks", resource);
    if (ratio == 1 && spreads_) family_->never_limit();
  }

  const std::vector<double>& widths() const { return widths_; }

  void add(std::size_t pos, std::size_t path, bool up, double share, Route& route) const {
    const auto links = spreads_ ? 1 : static_cast<std::size_t>(std::ceil(widths_[pos]));
    const auto number = 2 * (pos * stride_ + (spreads_ ? 0 : path % links)) + (up ? 0 : 1);
    route.add(family_->at(number, bandwidth_ * widths_[pos] / static_cast<double>(links)), share);
  }

 private:
  std::vector<double> widths_;
  Bandwidth bandwidth_;
  bool spreads_;
  std::size_t stride_ = 1;
  Links::Family* family_;
};

class FatTree : public Topology {
 public:
  explicit FatTree(const TopologyPlan& plan)
      : nodes_(plan.nodes),
        server_nics_(plan.server_nics),
        spreads_(plan.spreads),
        per_leaf_(plan.network.get(nodes_per_leaf)),
        rails_(plan.network.get(rails) ? plan.nodes.max_nics() : 1),
        leaves_(plan, leaf_taper, "leaf", downlinks(plan.link)),
        spine_extra_(extra_latency(plan, spine_latency)),
        core_extra_(extra_latency(plan, core_latency)) {
    if (plan.routing == Routing::ecmp) {
      connections_ = plan.network.get(ecmp_connections);
      hash_seed_ = plan.network.get(ecmp_seed);
    }
    if (!plan.network.has(leaves_per_pod)) {
      for (const Declaration& key : {Declaration(pod_taper), Declaration(core_latency)}) {
        if (plan.network.has(key)) plan.network.fail(key, "needs leaves_per_pod");
      }
      return;
    }
    per_pod_ = static_cast<std::size_t>(plan.network.get(leaves_per_pod)) * rails_;
    const auto& leaves = leaves_.widths();
    std::vector<double> downlink_widths(divide_up(leaves.size(), per_pod_));
    for (std::size_t leaf = 0; leaf < downlink_widths.size() * per_pod_; ++leaf) {
      downlink_widths[leaf / per_pod_] += leaves[std::min(leaf, leaves.size() - 1)];
    }
    pods_.emplace(plan, pod_taper, "pod", std::move(downlink_widths));
  }

  int cross(Port from, Port to, double share, Route& route) override {
    const bool from_node = from.host < nodes_.size();
    const bool to_node = to.host < nodes_.size();
    const bool between_nodes = from_node && to_node;
    const auto from_leaf = leaf_of(from);
    const auto to_leaf = leaf_of(to);
    if (between_nodes && from_leaf == to_leaf) return 0;

    const bool crosses_core = pods_ && !(between_nodes && from_leaf / per_pod_ == to_leaf / per_pod_);
    const double part = share / connections_;
    for (int connection = 0; connection < connections_; ++connection) {
      const auto spine = path_number(from, to, connection, 0);
      if (from_node) leaves_.add(from_leaf, spine, true, part, route);
      if (to_node) leaves_.add(to_leaf, spine, false, part, route);
      if (!crosses_core) continue;
      const auto core = path_number(from, to, connection, 1);
      if (from_node) pods_->add(from_leaf / per_pod_, core, true, part, route);
      if (to_node) pods_->add(to_leaf / per_pod_, core, false, part, route);
    }
    if (connections_ > 1) route.merge_repeated_links();
    route.latency += spine_extra_ * 2;
    if (crosses_core) route.latency += core_extra_ * 2;
    return crosses_core ? 4 : 2;
  }

  std::optional<std::size_t> switch_of(Port port) const override {
    return spreads_ ? std::optional(leaf_of(port)) : std::nullopt;
  }

  bool has_one_switch_per_node() const override { return spreads_ && rails_ == 1; }

 private:
  // Returns the number that selects the switch above `level`, and so both the link up and the link down.
  std::size_t path_number(Port from, Port to, int connection, int level) const {
    if (spreads_) return 0;
    if (hash_seed_) return key_of(*hash_seed_, from.host, from.nic, to.host, to.nic, connection, level);
    // A read is routed by its server, like a write, so that one client's reads use as many paths as its
    // writes.
    return number_of(from.host < nodes_.size() ? to : from);
  }

  // Every leaf is wired for a full set of nodes, even if the last leaf has fewer.
  std::vector<double> downlinks(const LinkSpec& link) const {
    std::vector<double> links(static_cast<std::size_t>(divide_up(nodes_.size(), per_leaf_)) * rails_);
    for (std::size_t leaf = 0; leaf < links.size(); ++leaf) {
      for (int slot = 0; slot < per_leaf_; ++slot) {
        const auto& node =
            nodes_[std::min(static_cast<int>(leaf) / rails_ * per_leaf_ + slot, nodes_.size() - 1)];
        links[leaf] += links_of_node(node, link) / (rails_ > 1 ? node.nics : 1);
      }
    }
    return links;
  }

  std::size_t leaf_of(Port port) const {
    return static_cast<std::size_t>(port.host / per_leaf_) * rails_ + port.nic % rails_;
  }

  std::size_t number_of(Port port) const {
    const int nics = port.host >= nodes_.size() ? server_nics_ : rails_ > 1 ? 1 : nodes_[port.host].nics;
    return static_cast<std::size_t>(port.host) * nics + port.nic % nics;
  }

  const Nodes& nodes_;
  int server_nics_;
  bool spreads_;
  int per_leaf_;
  int rails_;
  Level leaves_;
  Seconds spine_extra_;
  Seconds core_extra_;
  std::size_t per_pod_ = 0;
  std::optional<Level> pods_;
  int connections_ = 1;
  std::optional<std::uint64_t> hash_seed_;  // set for ECMP
};

}  // namespace

const TopologyModel fat_tree_model{
    &fat_tree_schema,
    [](const TopologyPlan& plan) -> std::unique_ptr<Topology> { return std::make_unique<FatTree>(plan); },
    {Routing::ecmp}};

}  // namespace forerun::inline fabric
