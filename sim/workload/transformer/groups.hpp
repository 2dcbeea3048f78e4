// The communicators of a layout. Ranks are numbered as in Megatron-LM: the tensor-parallel position changes
// fastest, and then come the context, the replica and the pipeline stage.
#pragma once

#include <deque>

#include "ops/communicator.hpp"
#include "workload/transformer/setup.hpp"

namespace forerun::workload::transformer {

enum class Group : std::uint8_t {
  tensor,
  context,
  expert,
  data,         // the ranks that hold the same dense weights
  expert_data,  // the ranks that hold the same experts
  forward,      // the stages, for activations
  backward,     // the stages, for gradients
  embedding,    // the first and the last stage
  world,
};
constexpr int group_kinds = static_cast<int>(Group::world) + 1;

int size_of(Group group, const Setup& setup);
// The distance between the ranks of a group.
int stride_of(Group group, const Setup& setup);
Parallelism parallelism_of(Group group, const Setup& setup);

class Groups {
 public:
  struct Membership {
    const Communicator* communicator = nullptr;
    int position = 0;
    int callers = 0;  // as in op::GpuCollective
  };

  Groups(const Setup& setup, Coverage coverage);

  bool is_simulated(Rank rank) const {
    return rank % stage_gpus_ < simulated_below_ && rank % simulated_every_ == 0;
  }
  // The rank must be simulated. The communicator is null for a group of one.
  Membership of(Group group, Rank rank) const;

  std::vector<Parallelism> parallelism_by_id;

 private:
  // The members of a group lie `stride` ranks apart.
  struct Kind {
    int size = 1;
    int stride = 1;
    std::vector<Membership> by_first_rank;
  };

  void add_communicators(Kind& kind, Parallelism parallelism, int gpus);

  int stage_gpus_;
  int simulated_below_;  // within a stage
  int simulated_every_;
  std::array<Kind, group_kinds> kinds_;
  std::deque<Communicator> communicators_;
};

}  // namespace forerun::workload::transformer
