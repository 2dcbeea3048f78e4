// Defines the steps for all MPI collectives, blocking, non-blocking and persistent.
#include <fmt/core.h>

#include "core/error.hpp"
#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<Bytes> bytes{
    "bytes", required,
    "Size of the whole vector for bcast, reduce, allreduce and the scans; otherwise of one rank's block"};
constexpr Parameter<Bytes> block{
    "bytes", required, "Size of the block of the member `peer`; for alltoallv, of the block sent to `peer`"};
constexpr Parameter<int> root{"root", "0", "Rank of the root within the group"};

const Schema barrier_schema{
    "barrier", "step", "MPI barrier: barrier and ibarrier", {in_group, as_request, as_persistent}};
const Schema rootless_schema{
    "allreduce",
    "step",
    "MPI collectives without a root: allreduce, allgather, alltoall, reduce_scatter_block, scan, exscan, and "
    "their non-blocking forms, such as iallreduce",
    {bytes, buffers, in_group, as_request, as_persistent}};
const Schema rooted_schema{"bcast",
                           "step",
                           "MPI collectives with a root: bcast, reduce, gather, scatter, and their "
                           "non-blocking forms, such as ibcast",
                           {bytes, root, buffers, in_group, as_request, as_persistent}};
const Schema rootless_v_schema{"alltoallv",
                               "step",
                               "MPI collectives with a size per rank: alltoallv, allgatherv, reduce_scatter, "
                               "and their non-blocking forms",
                               {block, buffers, in_group, as_request, as_persistent}};
const Schema rooted_v_schema{
    "gatherv",
    "step",
    "MPI collectives with a root and a size per rank: gatherv, scatterv, and their non-blocking forms",
    {block, root, buffers, in_group, as_request, as_persistent}};

const Schema* schema_of(CollectiveKind kind) {
  if (kind == CollectiveKind::barrier) return &barrier_schema;
  if (has_blocks(kind)) return has_root(kind) ? &rooted_v_schema : &rootless_v_schema;
  return has_root(kind) ? &rooted_schema : &rootless_schema;
}

class CollectiveStep {
 public:
  CollectiveStep(CollectiveKind kind, bool immediate, const Section& step, Context& context)
      : kind_(kind),
        context_(&context),
        is_persistent_(read_persistent(step)),
        group_(&context.groups.find(step, in_group)),
        request_(read_request(step, context, immediate)),
        root_(step.formula(root)),
        is_on_gpu_(read_buffers(step, context)) {
    // Persistent collectives may start in any order, so each is matched apart from the others.
    if (is_persistent_) group_ = &context.groups.named_duplicate(*group_, "request " + step.get(as_request));
    if (kind == CollectiveKind::barrier) return;
    Scope scope = step.scope();
    if (has_blocks(kind)) scope.define("peer", &context.peer, step.node().place());
    bytes_ = step.subsection(step.node(), std::string(name_of(kind)), scope).formula(bytes);
    if (has_blocks(kind) && !bytes_.is_constant()) add_variables(step.find(bytes)->text, scope);
  }

  bool operator()(RankState& state, std::int64_t part, Operation::Action& action) const {
    const Communicator* members = group_->of(state.rank);
    if (part > 0 || members == nullptr) return false;
    op::Collective call{.communicator = members,
                        .request = request_,
                        .root = root_(),
                        .kind = kind_,
                        .is_on_gpu = is_on_gpu_};
    if (call.root >= members->size()) {
      throw InputError(root_.where(),
                       fmt::format("the root is {}, outside 0 to {}", call.root, members->size() - 1));
    }
    const int own_member = members->member_of(state.rank);
    const bool needs_own_block_only =
        kind_ == CollectiveKind::gatherv || (kind_ == CollectiveKind::scatterv && own_member != call.root);
    if (has_blocks(kind_) && !bytes_.is_constant() && !needs_own_block_only) {
      call.blocks = blocks_of(*members, state);
    }
    context_->peer = own_member;
    call.bytes = bytes_();
    action = is_persistent_ ? Operation::Action(op::CollectiveInit{call}) : call;
    return true;
  }

 private:
  // The blocks that a member computed, with the values that its formula read for the first block.
  struct SharedBlocks {
    std::vector<double> inputs;
    std::shared_ptr<const std::vector<Bytes>> blocks;
  };

  void add_variables(std::string_view text, const Scope& scope) {
    for (const auto name : names_in(text)) {
      const auto entry = scope.names().find(name);
      if (entry == scope.names().end()) continue;
      if (const auto* variable = std::get_if<double*>(&entry->second)) {
        variables_.insert(*variable);
      } else {
        add_variables(std::get<const Node*>(entry->second)->text, scope);
      }
    }
  }

  void switch_to_rank(Rank rank) const {
    context_->rank = rank;
    context_->groups.enter(rank);
  }

  // Every member must compute the same blocks, so `rank` is the block's owner while a block is evaluated. In
  // alltoallv each rank has its own blocks, and `rank` stays the sender.
  void list_blocks(const Communicator& members, std::vector<Bytes>& blocks) const {
    blocks.resize(members.size());
    for (int member = 0; member < members.size(); ++member) {
      if (kind_ != CollectiveKind::alltoallv) switch_to_rank(members.rank_at(member));
      context_->peer = member;
      blocks[member] = bytes_();
    }
  }

  // Members share one list where they can, because a list for each would cost the square of their number.
  std::span<const Bytes> blocks_of(const Communicator& members, RankState& state) const {
    if (kind_ == CollectiveKind::alltoallv) {
      list_blocks(members, state.extras().blocks);
      return state.extras().blocks;
    }
    switch_to_rank(members.rank_at(0));
    context_->peer = 0;
    std::vector<double> inputs;
    inputs.reserve(variables_.size());
    for (const double* variable : variables_) inputs.push_back(*variable);
    auto& latest = latest_blocks_[&members];
    if (!latest.blocks || latest.inputs != inputs) {
      std::vector<Bytes> blocks;
      list_blocks(members, blocks);
      latest = {std::move(inputs), std::make_shared<const std::vector<Bytes>>(std::move(blocks))};
    }
    switch_to_rank(state.rank);
    state.extras().shared_blocks = latest.blocks;
    return *latest.blocks;
  }

  CollectiveKind kind_;
  Context* context_;
  bool is_persistent_;
  const Group* group_;
  Label request_;
  Formula<int> root_;
  bool is_on_gpu_;
  Formula<Bytes> bytes_;
  std::set<const double*> variables_;  // those that `bytes_` reads
  mutable std::map<const Communicator*, SharedBlocks> latest_blocks_;
};

}  // namespace

std::vector<StepKind> collective_steps() {
  std::vector<StepKind> kinds;
  for (int number = 0; number < collective_kinds; ++number) {
    const auto kind = static_cast<CollectiveKind>(number);
    for (const bool immediate : {false, true}) {
      kinds.push_back({fmt::format("{}{}", immediate ? "i" : "", name_of(kind)), schema_of(kind),
                       [=](const Section& step, Context& context) {
                         return CollectiveStep(kind, immediate, step, context);
                       }});
    }
  }
  return kinds;
}

}  // namespace forerun::workload::synthetic
