#include "analysis/insensitive_time.hpp"

#include <algorithm>

#include "config/yaml.hpp"
#include "core/io/digest.hpp"

namespace forerun::analysis {
namespace {

// Of these sections of the platform, and of the job's size.
std::string digest_of(const Platform& platform, const Result& result,
                      std::initializer_list<const char*> sections) {
  Digest digest;
  for (const char* name : sections) {
    if (const Node* section = platform.document().tree.find(name)) digest.add(name).add(to_yaml(*section));
  }
  return digest.add(std::to_string(result.nodes.used)).add(std::to_string(result.ranks)).hex();
}

void add_recorded_compute(Result& result, const workload::Workload& workload, const NodeType& node) {
  const auto& cpu = workload.recorded_cpu();
  const double memory = node.memory_link.bandwidth.value() / node.cores;
  if (!cpu) {
    result.insensitive_times.push_back(
        {"their processors differ, and recorded or timed compute keeps its duration without "
         "workload.recorded_on",
         result.share_of("workload.compute"),
         {node.core_speed.value(), memory}});
  } else if (!cpu->memory_bandwidth) {
    result.insensitive_times.push_back(
        {"their memory bandwidths differ, and recorded compute ignores that without "
         "workload.recorded_on.memory.bandwidth",
         result.share_of(Category::compute),
         {memory}});
  }
}

void add_recorded_kernels(Result& result, const workload::Workload& workload, const GpuSpec& gpu) {
  if (workload.gpu_settings().recorded_on) return;
  result.insensitive_times.push_back(
      {"their GPUs differ, and recorded or timed kernels keep their duration without "
       "workload.recorded_on.gpu",
       result.share_of("workload.kernel"),
       {gpu.speed.value(), gpu.rates().speed_at(Precision::fp16).value(), gpu.memory_bandwidth.value()}});
}

}  // namespace

void add_insensitive_times(Result& result, const Platform& platform, const engine::Machine& machine,
                           const std::deque<engine::Job>& jobs) {
  for (const auto& job : jobs) {
    const auto& workload = job.workload();
    const auto& node = machine.network->nodes()[job.nodes().front()];
    add_recorded_compute(result, workload, node);
    add_recorded_kernels(result, workload, node.gpu);
    if (const auto& failure = workload.program().facts().failed_self_check; !failure.empty())
      result.insensitive_times.push_back(
          {"the learned model failed its self-check: " + failure,
           1,
           {},
           digest_of(platform, result,
                     {"node", "node_types", "network", "mpi", "nccl", "storage", "simgrid"})});
  }
  if (const double share = result.share_of("workload.trace"); share > 0) {
    const auto& node = machine.network->nodes()[jobs.front().nodes().front()];
    result.insensitive_times.push_back(
        {"their networks or storage differ, and calls that are not modelled keep their recorded duration",
         share,
         {static_cast<double>(node.nics)},
         digest_of(platform, result, {"network", "mpi", "nccl", "storage", "simgrid"})});
  }
  std::erase_if(result.insensitive_times, [](const InsensitiveTime& spot) { return spot.share == 0; });
}

}  // namespace forerun::analysis
