// Reads the outlines of ranks into a JobGraph. Each rank's operations become a colour, and its messages and
// collectives become channels, groups and paths. Throws NotFoldable for an operation that the argument in
// find_fold.hpp does not cover.
#pragma once

#include <tsl/robin_set.h>

#include "engine/fold/job_graph.hpp"
#include "model/gpu/gpu_model.hpp"
#include "model/mpi/mpi_model.hpp"
#include "model/nccl/nccl_model.hpp"
#include "workload/workload.hpp"

namespace forerun::engine {

class RankOutline final : public Outline {
 public:
  RankOutline(model::JobContext& job, workload::Workload& workload, JobGraph& graph);

  // Returns the colour of the rank's operations.
  Colour read(Rank rank);
  // The number of operations and steps of collectives that have been read.
  double effort() const { return effort_; }

  void add(const Operation::Action& action) override;
  void add_number(std::uint64_t number) override {
    if (word_count_ == words_.size()) hash_words();
    words_[word_count_++] = number;
  }
  void add_random_draw() override;

 private:
  // A collective as the MPI library carries it out.
  struct PlannedCall {
    model::collective::Call call;
    model::collective::Planner planner;
  };

  template <class Op>
  void add_fields(const Op& operation);
  void add_label(Label label);
  void hash_words();

  // Each adds what the operation needs besides its fields.
  void add_contacts(const op::Send& send);
  void add_contacts(const op::Receive& receive);
  void add_contacts(const op::Collective& call);
  void add_contacts(const op::CollectiveInit& init) { add_contacts(init.call); }
  void add_contacts(const op::Kernel& kernel);
  void add_contacts(const op::GpuMessage& message);
  void add_contacts(const op::GpuCollective& call);
  void add_contacts(const op::FileAccess& /*access*/) { add_file_use(); }
  void add_contacts(const op::FileMetadata& /*call*/) { add_file_use(); }

  JobGraph::Group& join(const Communicator& communicator);
  void add_file_use();
  void add_plan(model::collective::Plan plan, JobGraph::Group& group);
  void add_phase(const model::collective::Phase& phase, JobGraph::Group& group);
  void add_collective_channel(const Communicator& communicator, int member, bool sends);

  model::JobContext& job_;
  workload::Workload& workload_;
  JobGraph& graph_;
  model::MpiModel& mpi_;
  model::NcclModel& nccl_;
  const model::Gpus& gpus_;
  double effort_ = 0;

  // These describe the current rank.
  Rank rank_ = 0;
  Colour colour_ = 0;
  std::array<std::uint64_t, 256> words_{};  // not yet part of `colour_`
  unsigned word_count_ = 0;
  tsl::robin_map<Label, int> long_labels_;
  tsl::robin_set<std::uint64_t> planned_calls_;

  tsl::robin_map<std::uint64_t, std::unique_ptr<PlannedCall>> calls_;  // by a hash of the operation
  tsl::robin_map<std::uint64_t, std::vector<int>> offsets_;            // of the lockstep phases, by a hash
  tsl::robin_set<std::uint64_t> nccl_calls_;
  std::map<const Route*, Vertex> nccl_patterns_;
  tsl::robin_set<NodeIndex> file_users_;
  std::vector<std::optional<std::pair<Rank, StreamNumber>>> kernel_queues_;  // by GPU
};

}  // namespace forerun::engine
