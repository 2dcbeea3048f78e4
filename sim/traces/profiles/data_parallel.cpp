#include "traces/profiles/data_parallel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/text.hpp"

namespace forerun::traces::profiles {
namespace {

// Simulated jobs are numbered from 0, so this instance uses up no state that a job needs.
constexpr int inspecting_instance = -1;

template <class... Ops>
bool is_any_of(const Operation::Action& action) {
  return (std::holds_alternative<Ops>(action) || ...);
}

// Returns why the operation does not belong in a data-parallel run of that many ranks, or an empty text.
std::string obstacle_in(const Operation& operation, int ranks) {
  const auto& action = operation.action;
  if (is_any_of<op::Compute, op::Delay, op::Kernel, op::Copy, op::GpuSync, op::GpuMemory, op::Iteration>(
          action))
    return {};
  if (is_any_of<op::GpuMessage>(action))
    return fmt::format("it sends between two GPUs at {}, as a pipeline does", to_string(operation.where));
  const auto* call = std::get_if<op::GpuCollective>(&action);
  if (call == nullptr)
    return fmt::format("it has MPI or file operations, first at {}", to_string(operation.where));
  if (call->kind == CollectiveKind::alltoall || call->kind == CollectiveKind::alltoallv)
    return fmt::format("it has an alltoall at {}, as a model with sharded experts or embeddings does",
                       to_string(operation.where));
  if (call->communicator->size() == ranks) return {};
  return fmt::format("its {} at {} spans only {} of its {} ranks", name_of(call->kind),
                     to_string(operation.where), call->communicator->size(), ranks);
}

class RegroupedStream : public OperationStream {
 public:
  RegroupedStream(std::unique_ptr<OperationStream> recorded, const std::vector<Communicator>& communicators)
      : recorded_(std::move(recorded)), communicators_(communicators) {}

  bool next(const Outcome& latest, Operation& operation) override {
    if (!recorded_->next(latest, operation)) return false;
    if (auto* call = std::get_if<op::GpuCollective>(&operation.action)) {
      call->communicator = &communicators_[call->communicator->id()];
      call->callers = 0;
      call->root %= call->communicator->size();
    }
    return true;
  }

  double progress() const override { return recorded_->progress(); }

 private:
  std::unique_ptr<OperationStream> recorded_;
  const std::vector<Communicator>& communicators_;
};

class ReplicatedProgram : public Program {
 public:
  ReplicatedProgram(std::shared_ptr<Program> trace, std::vector<Rank> profiled, int communicators, int ranks)
      : trace_(std::move(trace)), profiled_(std::move(profiled)), communicators_{Communicator::world(ranks)} {
    std::vector<Rank> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    for (int id = 1; id < communicators; ++id) communicators_.emplace_back(id, members);
    facts_ = trace_->facts();
    facts_.notes.push_back(
        fmt::format("The profile of {} is scaled to {} as a data-parallel run: each rank repeats a profiled "
                    "rank's work on a batch of the same size, and each collective keeps its size. A sharded "
                    "optimiser's work and memory stay as recorded.",
                    format_count(facts_.job.ranks, "rank"), format_integer(ranks)));
    facts_.job = {.ranks = ranks, .uses_gpus = true};
    facts_.is_changed = true;
  }

  std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) override {
    auto threads = trace_->open(profiled_[rank % profiled_.size()], instance);
    for (auto& thread : threads)
      thread = std::make_unique<RegroupedStream>(std::move(thread), communicators_);
    return threads;
  }

  // Only collectives involve other ranks, and all replicas of a profiled rank share them.
  bool outline(Rank rank, Outline& outline) override {
    const std::size_t profile = rank % profiled_.size();
    const auto [entry, is_new] = collectives_.try_emplace(profile);
    if (is_new) entry->second = distinct_collectives(rank);
    outline.add_number(profile);
    for (const auto& call : entry->second) outline.add(call);
    return true;
  }

 private:
  std::vector<op::GpuCollective> distinct_collectives(Rank rank) {
    std::vector<op::GpuCollective> calls;
    std::set<std::tuple<int, CollectiveKind, Bytes>> seen;
    for (const auto& thread : open(rank, inspecting_instance)) {
      for (Operation operation; thread->next({}, operation);) {
        const auto* call = std::get_if<op::GpuCollective>(&operation.action);
        if (call != nullptr && seen.emplace(call->communicator->id(), call->kind, call->bytes).second)
          calls.push_back(*call);
      }
    }
    return calls;
  }

  std::shared_ptr<Program> trace_;
  std::vector<Rank> profiled_;
  std::map<std::size_t, std::vector<op::GpuCollective>> collectives_;  // by position in `profiled_`
  std::vector<Communicator> communicators_;                            // by id
};

}  // namespace

DataParallelTrace::DataParallelTrace(std::shared_ptr<Program> trace)
    : trace_(std::move(trace)), obstacle_(trace_->facts().not_scalable) {
  for (Rank rank = 0; rank < trace_->facts().job.ranks && obstacle_.empty(); ++rank)
    obstacle_ = inspect(rank);
  if (obstacle_.empty() && !has_gradients_)
    obstacle_ =
        "it has no gradient collectives to scale, which are allreduces or reduce-scatters with a size and a "
        "group, as PyTorch records them from version 2.2";
}

std::string DataParallelTrace::inspect(Rank rank) {
  bool has_collectives = false;
  for (const auto& thread : trace_->open(rank, inspecting_instance)) {
    for (Operation operation; thread->next({}, operation);) {
      if (auto obstacle = obstacle_in(operation, trace_->facts().job.ranks); !obstacle.empty())
        return obstacle;
      const auto* call = std::get_if<op::GpuCollective>(&operation.action);
      if (call == nullptr) continue;
      has_collectives = true;
      communicators_ = std::max(communicators_, call->communicator->id() + 1);
      has_gradients_ |=
          call->is_recorded && call->bytes > Bytes() &&
          (call->kind == CollectiveKind::allreduce || call->kind == CollectiveKind::reduce_scatter);
    }
  }
  if (has_collectives) profiled_.push_back(rank);
  return {};
}

std::shared_ptr<Program> DataParallelTrace::scaled_to(int ranks) const {
  return std::make_shared<ReplicatedProgram>(trace_, profiled_, communicators_, ranks);
}

}  // namespace forerun::traces::profiles
