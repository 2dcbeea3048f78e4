#include "workload/transformer/groups.hpp"

#include <algorithm>
#include <numeric>

namespace forerun::workload::transformer {
namespace {

int end_of_simulated_ranks(const Setup& setup, Coverage coverage) {
  constexpr int usual_node = 8;
  if (coverage == Coverage::all) return setup.stage_gpus();
  if (coverage == Coverage::one_pipeline) return setup.tensor * setup.context;
  const int whole_groups = std::lcm(setup.tensor * setup.context, setup.expert);
  return std::min(setup.stage_gpus(), whole_groups * divide_up(usual_node, whole_groups));
}

}  // namespace

int stride_of(Group group, const Setup& setup) {
  switch (group) {
    case Group::context:
    case Group::data: return setup.tensor;
    case Group::expert_data: return setup.expert * setup.expert_tensor();
    case Group::forward:
    case Group::backward: return setup.stage_gpus();
    case Group::embedding: return setup.gpus - setup.stage_gpus();
    default: return 1;
  }
}

int size_of(Group group, const Setup& setup) {
  switch (group) {
    case Group::tensor: return setup.tensor;
    case Group::context: return setup.context;
    case Group::expert: return setup.expert;
    case Group::data: return setup.dense_copies();
    case Group::expert_data: return setup.model.experts.count > 0 ? setup.expert_copies() : 1;
    case Group::forward:
    case Group::backward: return setup.pipeline;
    case Group::embedding: return setup.model.is_tied ? std::min(setup.pipeline, 2) : 1;
    case Group::world: break;
  }
  return setup.gpus;
}

// In a pipeline, a call of all ranks mainly waits for the stage that ends last.
Parallelism parallelism_of(Group group, const Setup& setup) {
  switch (group) {
    case Group::tensor: return Parallelism::tensor;
    case Group::context: return Parallelism::context;
    case Group::expert: return Parallelism::expert;
    case Group::data:
    case Group::expert_data: return Parallelism::data;
    default: break;
  }
  if (setup.pipeline > 1) return Parallelism::pipeline;
  return setup.dense_copies() > 1 ? Parallelism::data : Parallelism::tensor;
}

Groups::Groups(const Setup& setup, Coverage coverage)
    : stage_gpus_(setup.stage_gpus()),
      simulated_below_(end_of_simulated_ranks(setup, coverage)),
      simulated_every_(coverage == Coverage::one_pipeline ? setup.tensor : 1) {
  // The world comes first, because its id must be 0.
  for (int number = group_kinds; number-- > 0;) {
    const auto group = static_cast<Group>(number);
    auto& kind = kinds_.at(number) = {size_of(group, setup), stride_of(group, setup)};
    if (kind.size > 1) add_communicators(kind, parallelism_of(group, setup), setup.gpus);
  }
}

void Groups::add_communicators(Kind& kind, Parallelism parallelism, int gpus) {
  kind.by_first_rank.resize(gpus - (kind.size - 1) * kind.stride);
  for (Rank first = 0; first < std::ssize(kind.by_first_rank); ++first) {
    if (first / kind.stride % kind.size != 0) continue;
    std::vector<Rank> members(kind.size);
    for (int i = 0; i < kind.size; ++i) members[i] = first + i * kind.stride;
    const auto present =
        static_cast<int>(std::ranges::count_if(members, [&](Rank rank) { return is_simulated(rank); }));
    if (present == 0) continue;
    const auto id = static_cast<int>(communicators_.size());
    communicators_.push_back(id == 0 ? Communicator::world(gpus) : Communicator(id, std::move(members)));
    parallelism_by_id.push_back(parallelism);
    kind.by_first_rank[first] = {.communicator = &communicators_.back(),
                                 .callers = present < kind.size ? present : 0};
  }
}

Groups::Membership Groups::of(Group group, Rank rank) const {
  const auto& kind = kinds_.at(static_cast<std::size_t>(group));
  if (kind.size == 1) return {};
  const int position = rank / kind.stride % kind.size;
  const Rank first = rank - position * kind.stride;
  if (first >= std::ssize(kind.by_first_rank)) return {};  // A middle stage has no embedding.
  auto membership = kind.by_first_rank[first];
  membership.position = position;
  return membership;
}

}  // namespace forerun::workload::transformer
