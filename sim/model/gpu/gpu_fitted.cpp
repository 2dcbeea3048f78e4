// The parameters of GPUs and their links that a fit may change.
#include <algorithm>

#include "model/free_parameters.hpp"
#include "model/gpu/gpu_benchmarks.hpp"
#include "ops/gpu_operations.hpp"

namespace forerun::model {
namespace {

using enum Dimension;
using Test = bool (*)(const Measurement&);

template <Precision Format>
bool computes_at(const Measurement& row) {
  return mentions(row, {name_of(Format)});
}

void add_device(FreeParameters& parameters, const NodeType& type) {
  const auto& gpu = type.gpu;
  const auto add = [&](std::string_view key, Dimension dimension, double value, Test may_move) {
    parameters.smooth.push_back({type.path_of(key).substr(std::string_view("platform.").size()), dimension,
                                 std::max(value, 5e-7), may_move});
    if (key.find("efficiency") != std::string_view::npos) parameters.smooth.back().upper_bound = 1;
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
  for (const auto& [precision, test] : {std::pair<Precision, Test>(fp64, computes_at<fp64>),
                                        {fp32, computes_at<fp32>},
                                        {tf32, computes_at<tf32>},
                                        {fp16, computes_at<fp16>},
                                        {fp8, computes_at<fp8>}}) {
    // Where the platform states no peak for a precision, the measured rate is all that can be known.
    const std::string name(name_of(precision));
    if (gpu.rates().multiple(precision) > 0 || precision == fp64) {
      add("gpu.efficiency." + name, none, gpu.arithmetic_efficiency.at(static_cast<std::size_t>(precision)),
          test);
    } else {
      add("gpu.precisions." + name, none, gpu.rates().speed_at(precision) / gpu.speed, test);
    }
  }

  const Test is_host_copy = [](const Measurement& row) {
    return mentions(row, {"copy_to", "copy_both", "overlap"});
  };
  const Test is_peer_copy = [](const Measurement& row) { return mentions(row, {"peer"}); };
  add("host_link.efficiency", none, gpu.host_link_efficiency, is_host_copy);
  add("host_link.latency", time, gpu.host_link.latency.value(), is_host_copy);
  add("host_link.pageable", bandwidth, gpu.pageable_rate.value(),
      [](const Measurement& row) { return mentions(row, {"pageable"}); });
  if (!gpu.peer_link) return;
  add("gpu_link.efficiency", none, gpu.peer_link_efficiency, is_peer_copy);
  add("gpu_link.latency", time, gpu.peer_link->latency.value(), is_peer_copy);
}

}  // namespace

void add_gpu_parameters(FreeParameters& parameters, const Platform& platform, const Measurements& /*rows*/) {
  if (platform.simgrid_xml()) return;
  const auto nodes = read_nodes(platform.top());
  const auto type =
      std::ranges::find_if(nodes.types(), [](const NodeType& candidate) { return candidate.gpus > 0; });
  if (type != nodes.types().end()) add_device(parameters, *type);
}

}  // namespace forerun::model
