#include "engine/footprint.hpp"

#include <fmt/core.h>

#include <map>

#include "core/error.hpp"
#include "model/gpu/gpu_model.hpp"

namespace forerun::engine {
namespace {

bool is_unified(const NodeType& type) {
  return type.gpus > 0 && type.gpu.host_memory == GpuSpec::HostMemory::unified;
}

// A transformer's memory is that of the rank's pipeline stage.
const MemoryUse& memory_of(const TransformerFacts& transformer, Rank rank, int ranks) {
  return transformer.memory.at(rank / (ranks / transformer.layout.pipeline));
}

void require_layout_fit(workload::Workload& workload, const model::JobContext& job) {
  const auto& transformer = *job.facts.transformer;
  const int ranks = job.placement.ranks();
  Rank fullest = 0;
  Bytes shortage;
  for (Rank rank = 0; rank < ranks; ++rank) {
    const Bytes excess = memory_of(transformer, rank, ranks).total() + MemoryUse::runtime +
                         workload.footprint(rank).gpu - job.node_of(rank).gpu.memory;
    if (excess > shortage) std::tie(fullest, shortage) = std::pair(rank, excess);
  }
  if (shortage == Bytes()) return;
  const bool searches = workload.program().layouts() != nullptr;
  const Bytes size = job.node_of(fullest).gpu.memory;
  throw ProgramFailure(
      fmt::format("out of GPU memory: {} by {}; rank {} needs {}, and its GPU has {}\n"
                  "  It holds {}, and {} for CUDA, NCCL and the allocator.\n  The layout is: {}.\n  {}",
                  searches ? "no layout fits, and the smallest is too large"
                           : "the layout does not fit, and is too large",
                  to_string(shortage), fullest, to_string(size + shortage), to_string(size),
                  memory_of(transformer, fullest, ranks).by_kind(), to_string(MemoryUse::runtime),
                  transformer.layout_text,
                  transformer.searches_all
                      ? "Use more GPUs, or another framework."
                      : "--set workload.transformer.search=all finds the fastest layout that fits."));
}

}  // namespace

Bytes require_fit(workload::Workload& workload, model::JobContext& job) {
  auto& gpus = job.get<model::GpuModel>();
  const auto& placement = job.placement;
  const auto& nodes = job.network.nodes();
  std::map<NodeIndex, Bytes> on_node;
  std::map<std::size_t, Bytes> on_gpu;
  if (job.facts.transformer) require_layout_fit(workload, job);
  for (Rank rank = 0; rank < placement.ranks(); ++rank) {
    auto [host, gpu] = workload.footprint(rank);
    if (job.facts.transformer) gpu += memory_of(*job.facts.transformer, rank, placement.ranks()).total();
    if (host > Bytes()) on_node[placement.node_of(rank)] += host;
    const Bytes in_gpu_memory = is_unified(nodes[placement.node_of(rank)]) ? gpu + host : gpu;
    if (in_gpu_memory > Bytes()) on_gpu[gpus.devices.number_of(rank)] += in_gpu_memory;
  }

  for (const auto& [gpu, size] : on_gpu) gpus.memory.set_aside(gpu, size);
  Bytes fullest;
  for (Rank rank = 0; rank < placement.ranks() && !(on_node.empty() && on_gpu.empty()); ++rank) {
    const NodeIndex node = placement.node_of(rank);
    const auto& type = nodes[node];
    const workload::Footprint needed{on_node[node],
                                     type.gpus > 0 ? on_gpu[gpus.devices.number_of(rank)] : Bytes()};
    if (type.memory && needed.host > *type.memory) {
      throw ProgramFailure(
          fmt::format("out of host memory: rank {} and the others on node {} need {}, and it has {}", rank,
                      node, to_string(needed.host), to_string(*type.memory)));
    }
    if (needed.gpu > type.gpu.memory) {
      throw ProgramFailure(fmt::format(
          "out of GPU memory: rank {} and any others on GPU {} of node {} need {}{}, and it has {}", rank,
          placement[rank].gpu, node, to_string(needed.gpu),
          is_unified(type) ? " including their host memory" : "", to_string(type.gpu.memory)));
    }
    fullest = std::max(fullest, needed.host);
  }
  return fullest;
}

}  // namespace forerun::engine
