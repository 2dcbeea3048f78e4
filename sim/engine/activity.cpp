#include "engine/activity.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forerun::engine {

void Activity::note(const op::Copy& copy) {
  if (copy.recorded == Seconds())
    (copy.to == op::Copy::To::peer ? peer_copies_ : host_copies_).add(copy.bytes);
}

void Activity::note(const op::Kernel& kernel) {
  if (kernel.is_recorded) return;
  const auto precision = kernel.precision == Precision::unstated ? Precision::fp64 : kernel.precision;
  has_arithmetic_.at(static_cast<std::size_t>(precision)) |= kernel.flops > Flops();
  has_gpu_traffic_ |= kernel.memory > Bytes();
}

std::map<std::string, Span<Bytes>> Activity::by_name() const {
  std::map<std::string, Span<Bytes>> all;
  const auto add = [&](const std::string& name, Span<Bytes> sizes, bool has_run = false) {
    if (has_run || !sizes.is_empty()) all.emplace(name, sizes);
  };
  add("mpi.messages", messages_);
  add("nccl.messages", nccl_messages_);
  for (std::size_t kind = 0; kind < collective_kinds; ++kind) {
    const auto name = name_of(static_cast<CollectiveKind>(kind));
    add(fmt::format("mpi.{}", name), collectives_.at(kind));
    add(fmt::format("nccl.{}", name), nccl_collectives_.at(kind));
  }
  add("io.reads", reads_);
  add("io.writes", writes_);
  add("io.mpiio_reads", {}, reads_views_);
  add("io.mpiio_writes", {}, writes_views_);
  add("gpu.host_copies", host_copies_);
  add("gpu.peer_copies", peer_copies_);
  add("gpu.memory", {}, has_gpu_traffic_);
  for (std::size_t at = 1; at < has_arithmetic_.size(); ++at)
    add(fmt::format("gpu.{}", name_of(static_cast<Precision>(at))), {}, has_arithmetic_.at(at));
  add("compute.work", {}, computes_);
  return all;
}

bool Activity::has(std::string_view prefix) const {
  return std::ranges::any_of(by_name(), [&](const auto& entry) { return entry.first.starts_with(prefix); });
}

}  // namespace forerun::engine
