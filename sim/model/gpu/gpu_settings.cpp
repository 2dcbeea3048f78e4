#include "model/gpu/gpu_settings.hpp"

#include <fmt/core.h>
#include <deque>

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
constexpr Parameter<std::string> load{"gpu_load", no_default,
                                      "Load on the GPUs: sustained by default, or burst for a short "
                                      "benchmark in which kernels start unthrottled",
                                      "sustained burst"};

// The recorded GPU takes the keys of a datasheet, as a platform's GPU does.
std::vector<Declaration> gpu_settings_parameters() {
  static std::deque<std::string> texts;
  std::vector<Declaration> keys{allocator, reserve, sharers, load, part};
  for (auto key : gpu_datasheet_parameters()) {
    if (key.name == "gpu.generation") continue;
    key.help = texts.emplace_back(fmt::format(
        "The value of node.{} for the GPU on which the kernels were recorded, in place of the part's",
        key.name));
    key.name = texts.emplace_back(fmt::format("recorded_on.{}", key.name));
    key.fallback = no_default;
    keys.push_back(key);
  }
  std::ranges::copy(gpu_software_parameters(), std::back_inserter(keys));
  return keys;
}

std::optional<GpuSpec> read_recorded_gpu(const Section& workload) {
  const Node* given = workload.node().find("recorded_on.gpu");
  if (given == nullptr || given->children.empty()) return std::nullopt;
  Node values = workload.has(part) ? load_part(*workload.find(part)) : Node::map(given->place());
  values.set("gpu", *given);
  const auto section = workload.subsection(values, workload.path_of("recorded_on"), workload.scope());
  if (workload.has(part)) return read_gpu(section, 1);
  const auto [datasheet, costs] = read_kernel_costs(section);
  return GpuSpec{.datasheet = datasheet, .costs = costs};
}

}  // namespace

const Schema gpu_settings_schema{"gpu-settings", "workload",
                                 "The allocator of GPU memory, the load, the costs of the software, and the "
                                 "GPU that a trace was recorded on",
                                 gpu_settings_parameters()};

GpuSettings read_gpu_settings(const Section& workload) {
  return {workload.has(allocator) ? workload.get(allocator) : std::string(allocator.fallback),
          workload.get_if_given(reserve).value_or(Bytes()),
          workload.get_if_given(sharers),
          read_recorded_gpu(workload),
          workload.has(load) ? workload.choice<GpuLoad>(load) : GpuLoad::sustained,
          read_gpu_software(workload)};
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
