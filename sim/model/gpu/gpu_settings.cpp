#include "model/gpu/gpu_settings.hpp"

#include <fmt/core.h>

#include "platform/parts.hpp"

namespace forerun::model {
namespace {

constexpr Parameter<std::string> allocator{"gpu_allocator", "direct", "What serves gpu_alloc",
                                           "direct arena caching pooled"};
constexpr Parameter<Bytes> reserve{"gpu_arena.reserve", no_default,
                                   "What an arena leaves free, besides 200 MB a thread"};
constexpr Parameter<int> sharers{"gpu_arena.sharers", no_default,
                                 "The arenas on one GPU; by default, one for each of its ranks", Range{1}};
constexpr Parameter<std::string> part{"recorded_on.gpu.part", no_default,
                                      "The GPU that recorded kernels ran on; a profile may name it"};
constexpr Parameter<FlopRate> speed{"recorded_on.gpu.speed", required, "Or its figures, as in a platform",
                                    positive};
constexpr Parameter<Bandwidth> bandwidth{"recorded_on.gpu.memory.bandwidth", required, "The same", positive};

std::optional<GpuSpec> read_recorded_gpu(const Section& workload) {
  if (!workload.has(part)) {
    if (!workload.has(speed) && !workload.has(bandwidth)) return std::nullopt;
    return GpuSpec{.speed = workload.get(speed), .memory_bandwidth = workload.get(bandwidth)};
  }
  Document figures{load_part(*workload.find(part)), Units::needed};
  const Scope no_names;
  auto gpu = read_gpu(Section(figures, no_names));
  gpu.speed = workload.get_if_given(speed).value_or(gpu.speed);
  gpu.memory_bandwidth = workload.get_if_given(bandwidth).value_or(gpu.memory_bandwidth);
  return gpu;
}

}  // namespace

const Schema gpu_settings_schema{"gpu-settings",
                                 "workload",
                                 "The allocator of GPU memory, and the GPU that a trace was recorded on",
                                 {allocator, reserve, sharers, part, speed, bandwidth}};

GpuSettings read_gpu_settings(const Section& workload) {
  return {workload.has(allocator) ? workload.get(allocator) : std::string(allocator.fallback),
          workload.get_if_given(reserve).value_or(Bytes()), workload.get_if_given(sharers),
          read_recorded_gpu(workload), workload.get_if_given(part).value_or("")};
}

std::map<std::string, std::string> gpu_settings_of(const Section& workload) {
  std::map<std::string, std::string> all;
  for (const auto& key : gpu_settings_schema.parameters) {
    if (const Node* given = workload.find(key))
      all.emplace(key.name, key.type == Declaration::Type::text
                                ? given->text
                                : fmt::format("{}", Expression(*given, workload.scope())()));
  }
  return all;
}

}  // namespace forerun::model
