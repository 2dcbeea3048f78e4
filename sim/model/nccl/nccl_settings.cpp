#include "model/nccl/nccl_settings.hpp"

namespace forerun::model {
namespace {

constexpr Range share{1e-6, 1};

constexpr Parameter<std::string> algorithm{"algorithm", "auto", "Of an allreduce, as NCCL_ALGO sets it",
                                           "auto ring tree switch"};
constexpr Parameter<std::string> protocol{"protocol", "auto", "As NCCL_PROTO sets it",
                                          "auto ll ll128 simple"};
constexpr Parameter<int> channels{"channels", "32", "The channels that a GPU sends on at once", Range{1, 64}};
constexpr Parameter<Bandwidth> channel_rate{
    "channel_rate", no_default,
    "The most that one channel moves; by default 20 GB/s, and more on links above 450 GB/s", positive};
constexpr Parameter<double> link_efficiency{"link_efficiency", "0.9",
                                            "The part of a network link that a collective gets", share};
constexpr Parameter<double> gpu_link_efficiency{"gpu_link_efficiency", "0.8", "The same of the links of GPUs",
                                                share};
constexpr Parameter<Bytes> ll_limit{
    "ll.limit", no_default, "LL is used up to this size over the ranks; by default, where it is fastest"};
constexpr Parameter<Bytes> ll128_limit{"ll128.limit", no_default, "The same"};
constexpr Parameter<Bytes> tree_limit{"tree_limit", no_default, "The same for the tree between nodes"};

using Latencies = std::array<Parameter<Seconds>, 4>;
constexpr Latencies ll{{{"ll.latency", "6.6 us", "Of a collective that uses this protocol"},
                        {"ll.hop", "0.6 us", "For each step within a node"},
                        {"ll.ring_hop", "2.7 us", "For each step of a ring between nodes"},
                        {"ll.tree_hop", "5 us", "For each level of a tree between nodes"}}};
constexpr Latencies ll128{{{"ll128.latency", "14 us", "The same"},
                           {"ll128.hop", "1.9 us", "The same"},
                           {"ll128.ring_hop", "4 us", "The same"},
                           {"ll128.tree_hop", "8.5 us", "The same"}}};
constexpr Latencies simple{{{"simple.latency", "8.4 us", "The same"},
                            {"simple.hop", "3.4 us", "The same"},
                            {"simple.ring_hop", "14 us", "The same"},
                            {"simple.tree_hop", "14 us", "The same"}}};

constexpr Parameter<Seconds> switch_latency{"switch.latency", "25 us", "Of a reduction in a node's switch"};
constexpr Parameter<double> switch_efficiency{"switch.efficiency", "0.85",
                                              "Its part of what a ring gets from a link", share};
constexpr Parameter<Seconds> message_latency{"messages.latency", "8.4 us",
                                             "Of a send, a receive or an alltoall"};
constexpr Parameter<Seconds> overhead{"messages.overhead", "2 us",
                                      "A rank's time for each of its messages to another node"};
constexpr Parameter<Seconds> small_overhead{"messages.small_overhead", no_default,
                                            "The same for a small one, if it differs"};
constexpr Parameter<Bytes> small_limit{"messages.small_limit", "0 B", "The largest small one"};
constexpr Parameter<double> message_efficiency{"messages.link_efficiency", no_default,
                                               "For these; link_efficiency by default", share};

}  // namespace

const Schema nccl_schema{"nccl",
                         "platform.nccl",
                         "Collectives and messages between GPUs",
                         {algorithm,
                          protocol,
                          channels,
                          channel_rate,
                          link_efficiency,
                          gpu_link_efficiency,
                          tree_limit,
                          ll_limit,
                          ll[0],
                          ll[1],
                          ll[2],
                          ll[3],
                          ll128_limit,
                          ll128[0],
                          ll128[1],
                          ll128[2],
                          ll128[3],
                          simple[0],
                          simple[1],
                          simple[2],
                          simple[3],
                          switch_latency,
                          switch_efficiency,
                          message_latency,
                          overhead,
                          small_overhead,
                          small_limit,
                          message_efficiency}};

// NCCL takes a channel to move 20 GB/s on the 450 GB/s links of Hopper, and twice that on those of Blackwell,
// which are twice as fast.
Bandwidth NcclSettings::channel_rate(const GpuSpec& gpu) const {
  const Bandwidth link = gpu.peer_link.value_or(gpu.host_link).bandwidth;
  return given_channel_rate.value_or(Bandwidth(20e9) * std::max(1.0, link / Bandwidth(450e9)));
}

NcclSettings read_nccl(const Section& nccl) {
  using enum NcclSettings::Algorithm;
  nccl.expect({&nccl_schema});
  const auto read = [&](std::string_view name, const Latencies& keys, double in_ring, double in_tree,
                        std::optional<Bytes> limit) {
    return NcclSettings::Protocol{
        name, nccl.get(keys[0]), nccl.get(keys[1]), nccl.get(keys[2]), nccl.get(keys[3]), in_ring, in_tree,
        limit};
  };
  // Half of what LL sends is flags, and 8 bytes in 128 of LL128.
  NcclSettings settings{
      .protocols = {read("ll", ll, 0.5, 1 / 3.8, nccl.get_if_given(ll_limit)),
                    read("ll128", ll128, 0.92, 0.85, nccl.get_if_given(ll128_limit)),
                    read("simple", simple, 1, 0.92, {})},
      .tree_limit = nccl.get_if_given(tree_limit),
      .link_efficiency = nccl.get(link_efficiency),
      .gpu_link_efficiency = nccl.get(gpu_link_efficiency),
      .switch_latency = nccl.get(switch_latency),
      .switch_efficiency = nccl.get(switch_efficiency),
      .channels = nccl.get(channels),
      .given_channel_rate = nccl.get_if_given(channel_rate),
      .messages = {nccl.get(message_latency), nccl.get(overhead),
                   nccl.get_if_given(small_overhead).value_or(nccl.get(overhead)), nccl.get(small_limit),
                   nccl.get_if_given(message_efficiency).value_or(nccl.get(link_efficiency))}};
  for (std::size_t at = 0; at < settings.protocols.size(); ++at) {
    if (settings.protocols.at(at).name == nccl.get(protocol)) settings.forced_protocol = at;
  }
  if (const auto name = nccl.get(algorithm); name != "auto")
    settings.forced_algorithm = name == "ring" ? ring : name == "tree" ? tree : in_switch;
  return settings;
}

}  // namespace forerun::model
