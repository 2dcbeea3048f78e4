#include "model/gpu/gpu_settings.hpp"

#include <fmt/core.h>

#include "platform/parts.hpp"

namespace forerun::model {
namespace {

constexpr Parameter<std::string> allocator{
    "gpu_allocator", "direct",
    "Allocator that serves the gpu_alloc steps; direct is cudaMalloc, and caching is PyTorch's",
    "direct arena caching pooled"};
constexpr Parameter<Bytes> reserve{
    "gpu_arena.reserve", no_default,
    "GPU memory that the arena allocator leaves free, in addition to 200 MB per thread; 0 by default"};
constexpr Parameter<int> sharers{
    "gpu_arena.sharers", no_default,
    "Number of arenas that share one GPU; by default one for each rank on the GPU", Range{1}};
constexpr Parameter<std::string> part{
    "recorded_on.gpu.part", no_default,
    "Name of the GPU on which the kernels were recorded; a profile may supply it"};
constexpr Parameter<FlopRate> speed{
    "recorded_on.gpu.speed", required,
    "FP64 speed of the GPU on which the kernels were recorded, in place of the part's value", positive};
constexpr Parameter<Bandwidth> recorded_bandwidth{
    "recorded_on.gpu.memory.bandwidth", required,
    "Memory bandwidth of the GPU on which the kernels were recorded, in place of the part's value", positive};

std::optional<GpuSpec> read_recorded_gpu(const Section& workload) {
  if (!workload.has(part)) {
    if (!workload.has(speed) && !workload.has(recorded_bandwidth)) return std::nullopt;
    return GpuSpec{.speed = workload.get(speed), .memory_bandwidth = workload.get(recorded_bandwidth)};
  }
  Document part_document{load_part(*workload.find(part)), Units::needed};
  const Scope no_names;
  auto gpu = read_gpu(Section(part_document, no_names));
  gpu.speed = workload.get_if_given(speed).value_or(gpu.speed);
  gpu.memory_bandwidth = workload.get_if_given(recorded_bandwidth).value_or(gpu.memory_bandwidth);
  return gpu;
}

}  // namespace

const Schema gpu_settings_schema{"gpu-settings",
                                 "workload",
                                 "The allocator of GPU memory, and the GPU that a trace was recorded on",
                                 {allocator, reserve, sharers, part, speed, recorded_bandwidth}};

GpuSettings read_gpu_settings(const Section& workload) {
  return {workload.has(allocator) ? workload.get(allocator) : std::string(allocator.fallback),
          workload.get_if_given(reserve).value_or(Bytes()), workload.get_if_given(sharers),
          read_recorded_gpu(workload), workload.get_if_given(part).value_or("")};
}

std::map<std::string, std::string> gpu_settings_of(const Section& workload) {
  std::map<std::string, std::string> values;
  for (const auto& key : gpu_settings_schema.parameters) {
    if (const Node* setting = workload.find(key))
      values.emplace(key.name, key.type == Declaration::Type::text
                                   ? setting->text
                                   : fmt::format("{}", Expression(*setting, workload.scope())()));
  }
  return values;
}

}  // namespace forerun::model
