// The parameters of NCCL that a fit may change.
#include <algorithm>

#include "model/free_parameters.hpp"
#include "model/gpu/gpu_benchmarks.hpp"
#include "model/nccl/nccl_settings.hpp"

namespace forerun::model {
namespace {

using enum Dimension;
using Test = bool (*)(const Measurement&);

bool is_sendrecv_or_alltoall(const Measurement& row) {
  return mentions(row, {"sendrecv", "alltoall"});
}

bool is_collective(const Measurement& row) {
  return is_nccl_benchmark(row) && !is_sendrecv_or_alltoall(row);
}

bool within_a_node(const Measurement& row) {
  return is_nccl_benchmark(row) && row.nodes == 1;
}

bool is_allreduce(const Measurement& row) {
  return mentions(row, {"allreduce"});
}

template <Test Kind>
bool between_nodes(const Measurement& row) {
  return Kind(row) && row.nodes > 1;
}

// In small rows, the latency and the choice of protocol affect the time.
template <Test Kind>
bool is_small(const Measurement& row) {
  return Kind(row) && row.bytes.value_or(Bytes()) / row.ranks.value_or(1) <= Bytes(1 << 20);
}

// A protocol's size limit only moves if the protocol already fits its rows. Its hop latency therefore starts
// from the fastest ring among those rows.
Seconds initial_ring_hop(Seconds fallback, const Measurements& rows, Bytes above, Bytes up_to) {
  Seconds fastest = Seconds::infinite();
  for (const auto& row : rows) {
    const Bytes bytes_per_rank = row.bytes.value_or(Bytes()) / row.ranks.value_or(1);
    if (!is_small<between_nodes<is_collective>>(row) || bytes_per_rank <= above || bytes_per_rank > up_to ||
        (is_allreduce(row) && above == Bytes()))
      continue;
    fastest = std::min(fastest, row.time / (row.nodes.value() * (is_allreduce(row) ? 2 : 1)));
  }
  return fastest < Seconds::infinite() ? fastest : fallback;
}

void add_nccl(FreeParameters& parameters, const NcclSettings& nccl, const GpuSpec& gpu,
              const Measurements& rows) {
  const auto add = [&](const std::string& key, Seconds value, Test may_move) {
    parameters.smooth.push_back({"nccl." + key, time, std::max(value.value(), 1e-8), may_move});
  };
  const auto add_share = [&](const std::string& key, double value, Test may_move) {
    parameters.smooth.push_back({"nccl." + key, none, value, may_move, 1});
  };
  const auto add_limit = [&](const std::string& key, Bytes value, Test may_move) {
    parameters.thresholds.push_back({.path = "nccl." + key,
                                     .dimension = data,
                                     .value = value.value(),
                                     .may_move = may_move,
                                     .is_for_each_rank = true});
  };
  // Rows between nodes cannot separate the costs within a node from those of the network.
  const bool has_single_node_rows = std::ranges::any_of(rows, within_a_node);
  const auto add_local = [&](const std::string& key, Seconds value, Test may_move) {
    if (has_single_node_rows) add(key, value, may_move);
  };
  add_share("link_efficiency", nccl.link_efficiency, between_nodes<is_collective>);
  add_share("gpu_link_efficiency", nccl.gpu_link_efficiency, within_a_node);
  add_share("messages.link_efficiency", nccl.messages.link_efficiency,
            between_nodes<is_sendrecv_or_alltoall>);
  add_local("messages.latency", nccl.messages.base, is_sendrecv_or_alltoall);
  add("messages.overhead", nccl.messages.overhead, is_small<between_nodes<is_sendrecv_or_alltoall>>);
  add("messages.small_overhead", nccl.messages.small_overhead,
      is_small<between_nodes<is_sendrecv_or_alltoall>>);
  if (gpu.has_switch_reduction) {
    add_share("switch.efficiency", nccl.switch_efficiency, is_allreduce);
    add_local("switch.latency", nccl.switch_latency, is_allreduce);
  }
  // NCCL chooses by its own tables, not by what is fastest here. The tables switch at about these sizes.
  const std::array limits{Bytes(), nccl.protocols[0].limit.value_or(Bytes(32 << 10)),
                          nccl.protocols[1].limit.value_or(Bytes(512 << 10)), Bytes::infinite()};
  for (std::size_t i = 0; i < nccl.protocols.size(); ++i) {
    const auto& protocol = nccl.protocols.at(i);
    const std::string name(protocol.name);
    add_local(name + ".latency", protocol.base, is_collective);
    add_local(name + ".hop", protocol.hop, is_collective);
    add(name + ".ring_hop", initial_ring_hop(protocol.ring_hop, rows, limits.at(i), limits.at(i + 1)),
        between_nodes<is_collective>);
    add(name + ".tree_hop", protocol.tree_hop, between_nodes<is_allreduce>);
  }
  add_limit("ll.limit", limits[1], is_small<is_collective>);
  add_limit("ll128.limit", limits[2], is_small<is_collective>);
  add_limit("tree_limit", nccl.tree_limit.value_or(limits[1]), is_small<between_nodes<is_allreduce>>);
  add_limit("messages.small_limit", std::max(nccl.messages.small_limit, Bytes(1 << 10)),
            is_small<between_nodes<is_sendrecv_or_alltoall>>);
}

}  // namespace

void add_nccl_parameters(FreeParameters& parameters, const Platform& platform, const Measurements& rows) {
  if (platform.simgrid_xml()) return;
  const auto nodes = read_nodes(platform.top());
  const auto type =
      std::ranges::find_if(nodes.types(), [](const NodeType& candidate) { return candidate.gpus > 0; });
  if (type != nodes.types().end())
    add_nccl(parameters, read_nccl(platform.top().child("nccl")), type->gpu, rows);
}

}  // namespace forerun::model
