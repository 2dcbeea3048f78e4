#include "fit/solve/free_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "fit/benchmarks/file_benchmarks.hpp"
#include "fit/benchmarks/gpu_benchmarks.hpp"
#include "fit/solve/gpu_parameters.hpp"
#include "fit/solve/storage_parameters.hpp"
#include "model/mpi/library.hpp"
#include "platform/nodes.hpp"

namespace forerun::fit {
namespace {

bool is_of_polls(const Measurement& row) {
  return row.benchmark == "mpi.poll";
}

bool is_of_mpi(const Measurement& row) {
  return !is_of_polls(row) && file_benchmark_of(row) == nullptr && gpu_benchmark_of(row) == nullptr;
}

bool crosses_nodes(const Measurement& row) {
  return is_of_mpi(row) && row.nodes != 1;
}

// Of two nodes, the halves of a stream and the ends of a ping-pong lie on different ones.
bool stays_in_a_node(const Measurement& row) {
  const bool is_of_pairs = row.benchmark.ends_with("bandwidth") || row.benchmark == "mpi.pingpong" ||
                           row.benchmark.starts_with("mpi.late_");
  return is_of_mpi(row) && (is_of_pairs ? row.nodes == 1 : !row.nodes || row.nodes != row.ranks);
}

bool shares_adapters(const Measurement& row) {
  return is_of_mpi(row) && row.nodes > 1 && row.ranks > row.nodes;
}

bool is_pair_between_nodes(const Measurement& row) {
  return is_of_mpi(row) && row.nodes == 2 && row.ranks == 2;
}

bool may_pack(const Measurement& row) {
  return row.benchmark == "mpi.alltoall" && row.ranks > 4;
}

// A late receive shows the protocol itself, so where there is one, no other row has a say in the eager limit.
template <bool (*IsOnPath)(const Measurement&)>
decltype(FreeParameter::may_move) witnesses_of_eager_limit(const Measurements& rows) {
  constexpr auto is_direct = [](const Measurement& row) {
    return row.benchmark == "mpi.late_receive" && IsOnPath(row);
  };
  return std::ranges::any_of(rows, is_direct) ? +is_direct : IsOnPath;
}

// A stream goes at the pace of its overhead or of its link, and a fit that starts with the wrong one in front
// stays there. The fastest lone stream bounds the overhead.
Seconds overhead_in(const Measurements& rows, int nodes, Seconds otherwise) {
  Seconds least = Seconds::infinite();
  for (const auto& row : rows) {
    if (row.benchmark == "mpi.bandwidth" && row.nodes == nodes && row.ranks == 2 && row.bytes <= Bytes(64))
      least = std::min(least, row.time);
  }
  return least < Seconds::infinite() ? least : otherwise;
}

}  // namespace

std::string FreeParameter::text(bool is_rounded) const {
  if (is_flag) return value > 0 ? "true" : "false";
  if (!is_rounded || dimension == Dimension::none)
    return std::string(trimmed(fmt::format("{:.{}g} {}", value, is_rounded ? 4 : 17, base_unit(dimension))));
  if (dimension == Dimension::data) return fmt::format("{:.0f} B", value);
  if (dimension == Dimension::frequency) return to_string(Frequency(std::stod(fmt::format("{:.3g}", value))));
  if (dimension != Dimension::time && dimension != Dimension::bandwidth) return text(false);
  return dimension == Dimension::time ? to_string(Seconds(value)) : to_string(Bandwidth(value));
}

FreeParameters unknowns_of(const Scenario& scenario, const Measurements& rows) {
  using enum Dimension;
  const Platform platform(scenario.platform, scenario.overrides);
  const auto mpi = model::MpiLibrary(platform).protocol();
  const auto at_least = [](auto value, double least) { return std::max(value.value(), least); };
  FreeParameters all{
      {{"mpi.overhead", time, at_least(overhead_in(rows, 2, mpi.overhead), 1e-8), crosses_nodes},
       {"mpi.link_efficiency", none, mpi.link_efficiency, crosses_nodes, 1}},
      {{"mpi.eager_limit", data, mpi.eager_limit.value(), witnesses_of_eager_limit<crosses_nodes>(rows)},
       {"mpi.shared_memory_eager_limit", data, mpi.shared_memory_eager_limit.value(),
        witnesses_of_eager_limit<stays_in_a_node>(rows)}}};
  all.thresholds.push_back({"mpi.one_stream", none, mpi.has_one_stream ? 1.0 : 0, crosses_nodes, 1, true});
  all.smooth.push_back({"mpi.header", data, at_least(mpi.header, 64), crosses_nodes});
  all.smooth.push_back({"mpi.shared_memory_overhead", time,
                        at_least(overhead_in(rows, 1, mpi.shared_memory_overhead), 1e-8), stays_in_a_node});
  all.smooth.push_back({"mpi.poll_time", time, mpi.poll_time.value(), is_of_polls});
  if (platform.simgrid_xml()) return all;

  const auto node = read_nodes(platform.top())[0];
  const auto& memory = node.memory_link;
  const auto optional = [&](const char* path, Dimension dimension, double start,
                            bool (*may_move)(const Measurement&)) {
    const Node* given = platform.document().tree.find(path);
    const double own = given == nullptr ? 0 : Expression(*given, platform.top().scope())();
    return FreeParameter{.path = path,
                         .dimension = dimension,
                         .value = own > 0 ? own : start,
                         .may_move = may_move,
                         .is_optional = own == 0};
  };
  all.smooth.insert(
      all.smooth.end(),
      {{"node.memory.latency", time, at_least(memory.latency, 1e-8), stays_in_a_node},
       {"mpi.memory_efficiency", none, std::min(mpi.memory_efficiency, 0.5), stays_in_a_node, 1},
       optional("mpi.copy_rate", bandwidth, 1e10, stays_in_a_node),
       optional("mpi.burst", data, 2000, is_pair_between_nodes),
       optional("mpi.block_overhead", time, 2e-8, may_pack),
       optional("mpi.pack_rate", bandwidth, 5e9, may_pack),
       optional("network.message_rate", frequency, 1e7, shares_adapters)});
  if (node.sockets > 1)
    all.smooth.push_back(
        optional("node.memory.between_sockets", bandwidth, memory.bandwidth.value() / 5, stays_in_a_node));
  constexpr Parameter<Seconds> latency{"network.link.latency", no_default, ""};
  if (const auto given = platform.top().get_if_given(latency))
    all.smooth.push_back({std::string(latency.name), time, at_least(*given, 1e-8), crosses_nodes});
  add_storage_unknowns(all, platform, rows);
  add_gpu_unknowns(all, platform, rows);
  return all;
}

LeastSquares problem_of(const std::vector<FreeParameter>& smooth,
                        decltype(LeastSquares::residuals) residuals) {
  LeastSquares problem{.residuals = std::move(residuals), .prior_width = 1};
  for (const auto& unknown : smooth) {
    problem.prior.push_back(std::log(unknown.value));
    problem.upper_bounds.push_back(std::log(unknown.most));
  }
  return problem;
}

Calibration::Value value_of(const FreeParameter& unknown, double error) {
  return {unknown.path, unknown.text(true), std::expm1(error), "", error < widest_pinned};
}

}  // namespace forerun::fit
