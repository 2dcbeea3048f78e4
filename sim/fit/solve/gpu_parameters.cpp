#include "fit/solve/gpu_parameters.hpp"

#include <algorithm>

#include "fit/benchmarks/gpu_benchmarks.hpp"
#include "model/nccl/nccl_settings.hpp"
#include "platform/nodes.hpp"

namespace forerun::fit {
namespace {

using enum Dimension;
using Test = bool (*)(const Measurement&);

bool mentions(const Measurement& row, std::initializer_list<std::string_view> words) {
  return gpu_benchmark_of(row) != nullptr && std::ranges::any_of(words, [&](std::string_view word) {
           return row.benchmark.find(word) != std::string::npos;
         });
}

bool is_of_messages(const Measurement& row) {
  return mentions(row, {"sendrecv", "alltoall"});
}

bool is_collective(const Measurement& row) {
  return is_of_nccl(row) && !is_of_messages(row);
}

bool within_a_node(const Measurement& row) {
  return is_of_nccl(row) && row.nodes == 1;
}

bool is_allreduce(const Measurement& row) {
  return mentions(row, {"allreduce"});
}

template <Test Kind>
bool between_nodes(const Measurement& row) {
  return Kind(row) && row.nodes > 1;
}

// Where latency and the choice of protocol may show.
template <Test Kind>
bool is_small(const Measurement& row) {
  return Kind(row) && row.bytes.value_or(Bytes()) / row.ranks.value_or(1) <= Bytes(1 << 20);
}

template <Precision Digits>
bool computes_at(const Measurement& row) {
  return mentions(row, {name_of(Digits)});
}

// A protocol's limit moves only if the protocol fits its rows, so its hop starts from the quickest ring among
// them.
Seconds hop_to_start_from(Seconds own, const Measurements& rows, Bytes above, Bytes up_to) {
  Seconds least = Seconds::infinite();
  for (const auto& row : rows) {
    const Bytes piece = row.bytes.value_or(Bytes()) / row.ranks.value_or(1);
    if (!is_small<between_nodes<is_collective>>(row) || piece <= above || piece > up_to ||
        (is_allreduce(row) && above == Bytes()))
      continue;
    least = std::min(least, row.time / (row.nodes.value() * (is_allreduce(row) ? 2 : 1)));
  }
  return least < Seconds::infinite() ? least : own;
}

void add_device(FreeParameters& all, const NodeType& type) {
  const auto& gpu = type.gpu;
  const auto add = [&](std::string_view figure, Dimension dimension, double value, Test may_move) {
    all.smooth.push_back({type.path_of(figure).substr(std::string_view("platform.").size()), dimension,
                          std::max(value, 5e-7), may_move});
    if (figure.find("efficiency") != std::string_view::npos) all.smooth.back().most = 1;
  };
  add("gpu.launch_latency", time, gpu.launch_latency.value(),
      [](const Measurement& row) { return row.benchmark == "cuda.launch"; });
  add("gpu.launch_overhead", time, gpu.launch_overhead.value(),
      [](const Measurement& row) { return mentions(row, {"launch_queued"}); });
  add("gpu.ramp", time, gpu.ramp.value(), [](const Measurement& row) {
    return mentions(row, {"memory", "within", "arithmetic"}) || row.benchmark == "cuda.launch";
  });
  add("gpu.allocation_time", time, gpu.allocation_time.value(),
      [](const Measurement& row) { return mentions(row, {"allocate"}); });
  add("gpu.efficiency.memory", none, gpu.memory_efficiency, [](const Measurement& row) {
    return mentions(row, {"memory", "within", "overlap"});
  });
  using enum Precision;
  for (const auto& [digits, test] : {std::pair<Precision, Test>(fp64, computes_at<fp64>),
                                     {fp32, computes_at<fp32>},
                                     {tf32, computes_at<tf32>},
                                     {fp16, computes_at<fp16>},
                                     {fp8, computes_at<fp8>}}) {
    // Where the platform states no peak for a precision, the measured rate is all that can be known.
    const std::string name(name_of(digits));
    if (gpu.rates().multiple(digits) > 0 || digits == fp64) {
      add("gpu.efficiency." + name, none, gpu.arithmetic_efficiency.at(static_cast<std::size_t>(digits)),
          test);
    } else {
      add("gpu.precisions." + name, none, gpu.rates().speed_at(digits) / gpu.speed, test);
    }
  }

  const Test of_host = [](const Measurement& row) {
    return mentions(row, {"copy_to", "copy_both", "overlap"});
  };
  const Test of_peers = [](const Measurement& row) { return mentions(row, {"peer"}); };
  add("host_link.efficiency", none, gpu.host_link_efficiency, of_host);
  add("host_link.latency", time, gpu.host_link.latency.value(), of_host);
  add("host_link.pageable", bandwidth, gpu.pageable_rate.value(),
      [](const Measurement& row) { return mentions(row, {"pageable"}); });
  if (!gpu.peer_link) return;
  add("gpu_link.efficiency", none, gpu.peer_link_efficiency, of_peers);
  add("gpu_link.latency", time, gpu.peer_link->latency.value(), of_peers);
}

void add_nccl(FreeParameters& all, const model::NcclSettings& nccl, const GpuSpec& gpu,
              const Measurements& rows) {
  const auto add = [&](const std::string& figure, Seconds value, Test may_move) {
    all.smooth.push_back({"nccl." + figure, time, std::max(value.value(), 1e-8), may_move});
  };
  const auto add_share = [&](const std::string& figure, double value, Test may_move) {
    all.smooth.push_back({"nccl." + figure, none, value, may_move, 1});
  };
  const auto add_limit = [&](const std::string& figure, Bytes value, Test may_move) {
    all.thresholds.push_back({.path = "nccl." + figure,
                              .dimension = data,
                              .value = value.value(),
                              .may_move = may_move,
                              .is_for_each_rank = true});
  };
  // Rows between nodes cannot tell what a call and its steps within a node cost from what the network adds.
  const bool has_lone_node = std::ranges::any_of(rows, within_a_node);
  const auto add_local = [&](const std::string& figure, Seconds value, Test may_move) {
    if (has_lone_node) add(figure, value, may_move);
  };
  add_share("link_efficiency", nccl.link_efficiency, between_nodes<is_collective>);
  add_share("gpu_link_efficiency", nccl.gpu_link_efficiency, within_a_node);
  add_share("messages.link_efficiency", nccl.messages.link_efficiency, between_nodes<is_of_messages>);
  add_local("messages.latency", nccl.messages.base, is_of_messages);
  add("messages.overhead", nccl.messages.overhead, is_small<between_nodes<is_of_messages>>);
  add("messages.small_overhead", nccl.messages.small_overhead, is_small<between_nodes<is_of_messages>>);
  if (gpu.has_switch_reduction) {
    add_share("switch.efficiency", nccl.switch_efficiency, is_allreduce);
    add_local("switch.latency", nccl.switch_latency, is_allreduce);
  }
  // NCCL chooses by its own tables, and not by what is fastest here. Those cross over at about these sizes.
  const std::array limits{Bytes(), nccl.protocols[0].limit.value_or(Bytes(32 << 10)),
                          nccl.protocols[1].limit.value_or(Bytes(512 << 10)), Bytes::infinite()};
  for (std::size_t at = 0; at < nccl.protocols.size(); ++at) {
    const auto& protocol = nccl.protocols.at(at);
    const std::string name(protocol.name);
    add_local(name + ".latency", protocol.base, is_collective);
    add_local(name + ".hop", protocol.hop, is_collective);
    add(name + ".ring_hop", hop_to_start_from(protocol.ring_hop, rows, limits.at(at), limits.at(at + 1)),
        between_nodes<is_collective>);
    add(name + ".tree_hop", protocol.tree_hop, between_nodes<is_allreduce>);
  }
  add_limit("ll.limit", limits[1], is_small<is_collective>);
  add_limit("ll128.limit", limits[2], is_small<is_collective>);
  add_limit("tree_limit", nccl.tree_limit.value_or(limits[1]), is_small<between_nodes<is_allreduce>>);
  add_limit("messages.small_limit", std::max(nccl.messages.small_limit, Bytes(1 << 10)),
            is_small<between_nodes<is_of_messages>>);
}

}  // namespace

void add_gpu_unknowns(FreeParameters& all, const Platform& platform, const Measurements& rows) {
  const auto nodes = read_nodes(platform.top());
  const auto type = std::ranges::find_if(nodes.types(), [](const NodeType& one) { return one.gpus > 0; });
  if (type == nodes.types().end()) return;
  add_device(all, *type);
  add_nccl(all, model::read_nccl(platform.top().child("nccl")), type->gpu, rows);
}

}  // namespace forerun::fit
