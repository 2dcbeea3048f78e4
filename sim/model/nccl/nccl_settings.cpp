#include "model/nccl/nccl_settings.hpp"

namespace forerun::model {
namespace {

constexpr Range share{1e-6, 1};

constexpr Parameter<std::string> algorithm{
    "algorithm", "auto", "Algorithm of an allreduce, as NCCL_ALGO would force it; auto picks the fastest",
    "auto ring tree switch"};
constexpr Parameter<std::string> protocol{
    "protocol", "auto", "Protocol of collectives, as NCCL_PROTO would force it; auto picks the fastest",
    "auto ll ll128 simple"};
constexpr Parameter<int> channels{"channels", "32",
                                  "Number of NCCL channels on which a GPU sends in parallel", Range{1, 64}};
constexpr Parameter<Bandwidth> channel_rate{
    "channel_rate", no_default,
    "Bandwidth of one NCCL channel; 20 GB/s by default, and proportionally more on GPU links above 450 GB/s",
    positive};
constexpr Parameter<double> link_efficiency{
    "link_efficiency", "0.9", "Fraction of a network link's bandwidth that a collective achieves", share};
constexpr Parameter<double> gpu_link_efficiency{
    "gpu_link_efficiency", "0.8",
    "Fraction of the bandwidth of the links between GPUs that a collective achieves", share};
constexpr Parameter<Bytes> ll_limit{"ll.limit", no_default,
                                    "Largest buffer size per rank for which the LL protocol is used; by "
                                    "default, LL is used where it is fastest"};
constexpr Parameter<Bytes> ll128_limit{"ll128.limit", no_default,
                                       "Largest buffer size per rank for which the LL128 protocol is used; "
                                       "by default, LL128 is used where it is fastest"};
constexpr Parameter<Bytes> tree_limit{"tree_limit", no_default,
                                      "Largest buffer size per rank for which an allreduce between nodes "
                                      "uses the tree; by default, the tree is used where it is fastest"};

using Latencies = std::array<Parameter<Seconds>, 4>;
constexpr Latencies ll{
    {{"ll.latency", "6.6 us", "Startup latency of a collective that uses the LL protocol"},
     {"ll.hop", "0.6 us", "Latency of each step within a node, with the LL protocol"},
     {"ll.ring_hop", "2.7 us", "Latency of each step of a ring between nodes, with the LL protocol"},
     {"ll.tree_hop", "5 us", "Latency of each level of a tree between nodes, with the LL protocol"}}};
constexpr Latencies ll128{
    {{"ll128.latency", "14 us", "Startup latency of a collective that uses the LL128 protocol"},
     {"ll128.hop", "1.9 us", "Latency of each step within a node, with the LL128 protocol"},
     {"ll128.ring_hop", "4 us", "Latency of each step of a ring between nodes, with the LL128 protocol"},
     {"ll128.tree_hop", "8.5 us", "Latency of each level of a tree between nodes, with the LL128 protocol"}}};
constexpr Latencies simple{
    {{"simple.latency", "8.4 us", "Startup latency of a collective that uses the Simple protocol"},
     {"simple.hop", "3.4 us", "Latency of each step within a node, with the Simple protocol"},
     {"simple.ring_hop", "14 us", "Latency of each step of a ring between nodes, with the Simple protocol"},
     {"simple.tree_hop", "14 us",
      "Latency of each level of a tree between nodes, with the Simple protocol"}}};

constexpr Parameter<Seconds> switch_latency{
    "switch.latency", "25 us", "Startup latency of an allreduce that reduces in a node's NVSwitch"};
constexpr Parameter<double> switch_efficiency{
    "switch.efficiency", "0.85",
    "Bandwidth of a reduction in the switch, as a fraction of what a ring achieves on the same links", share};
constexpr Parameter<Seconds> message_latency{"messages.latency", "8.4 us",
                                             "Startup latency of an NCCL send, receive or alltoall"};
constexpr Parameter<Seconds> overhead{"messages.overhead", "2 us",
                                      "Time that a rank spends on each NCCL message to another node"};
constexpr Parameter<Seconds> small_overhead{"messages.small_overhead", no_default,
                                            "Time that a rank spends on each message of up to "
                                            "messages.small_limit; equal to messages.overhead by default"};
constexpr Parameter<Bytes> small_limit{"messages.small_limit", "0 B",
                                       "Largest message to which messages.small_overhead applies"};
constexpr Parameter<double> message_efficiency{"messages.link_efficiency", no_default,
                                               "Fraction of a network link's bandwidth that sends and "
                                               "alltoalls achieve; equal to link_efficiency by default",
                                               share};

}  // namespace

const Schema nccl_schema{"nccl",
                         "platform.nccl",
                         "NCCL's collectives and messages between GPUs",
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

// NCCL assumes that a channel moves 20 GB/s on Hopper's links of 450 GB/s, and twice that on Blackwell's
// links, which are twice as fast.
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
  // Flags take half of the bytes that LL sends, and 8 of every 128 bytes that LL128 sends.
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
  for (std::size_t i = 0; i < settings.protocols.size(); ++i) {
    if (settings.protocols.at(i).name == nccl.get(protocol)) settings.forced_protocol = i;
  }
  if (const auto name = nccl.get(algorithm); name != "auto")
    settings.forced_algorithm = name == "ring" ? ring : name == "tree" ? tree : in_switch;
  return settings;
}

}  // namespace forerun::model
