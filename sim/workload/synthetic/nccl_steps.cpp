// Defines the steps for NCCL's collectives and messages.
#include <fmt/core.h>

#include "core/error.hpp"
#include "workload/synthetic/gpu_steps.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<Bytes> buffer_bytes{
    "bytes", required, "Size of the larger of a rank's two buffers, as nccl-tests reports it"};
constexpr Parameter<Bytes> bytes{"bytes", required, "Size of the message"};
constexpr Parameter<Bytes> block{"bytes", required,
                                 "Size of the block that this rank sends to the member `peer`"};
constexpr Parameter<int> root{"root", "0", "Rank of the root within the group"};
constexpr Parameter<int> to{"to", required, "Rank of the receiver within the group"};
constexpr Parameter<int> from{"from", required, "Rank of the sender within the group"};
constexpr Parameter<Bytes> buffer{"bytes", no_default,
                                  "Size of the message, for documentation only; the sender sets the size"};
constexpr Parameter<bool> with_next{
    "with_next", "false",
    "Whether the call runs concurrently with the next call in its stream, as in an NCCL group"};

const Schema rootless_schema{
    "nccl_allreduce",
    "step",
    "NCCL collectives without a root: nccl_allreduce, nccl_allgather, nccl_reduce_scatter and nccl_alltoall",
    {buffer_bytes, in_group, in_stream}};
const Schema rooted_schema{"nccl_bcast",
                           "step",
                           "NCCL collectives with a root: nccl_bcast and nccl_reduce",
                           {buffer_bytes, root, in_group, in_stream}};
const Schema uneven_schema{
    "nccl_alltoallv", "step", "NCCL alltoall with a size for each peer", {block, in_group, in_stream}};
const Schema send_schema{
    "nccl_send", "step", "Send an NCCL message from GPU to GPU", {to, bytes, with_next, in_group, in_stream}};
const Schema receive_schema{"nccl_recv",
                            "step",
                            "Receive an NCCL message from another GPU",
                            {from, buffer, with_next, in_group, in_stream}};
const Schema exchange_schema{"nccl_sendrecv",
                             "step",
                             "Send one NCCL message and receive another at the same time",
                             {to, from, bytes, in_group, in_stream}};

int evaluate_member(const Formula<int>& formula, const Communicator& members, Rank rank) {
  const int member = formula();
  if (member >= members.size())
    throw InputError(formula.where(), fmt::format("on rank {} this peer or root is {}, outside 0 to {}", rank,
                                                  member, members.size() - 1));
  return member;
}

CompiledStep compile_collective(CollectiveKind kind, const Section& step, Context& context) {
  return [kind, group = &context.groups.find(step, in_group), size = step.formula(buffer_bytes),
          root_member = step.formula(root), stream_number = NameOrNumber(step, in_stream, context)](
             RankState& state, std::int64_t part, Operation::Action& action) {
    const Communicator* members = group->of(state.rank);
    if (part > 0 || members == nullptr) return false;
    action = op::GpuCollective{.communicator = members,
                               .bytes = size(),
                               .stream = stream_number(),
                               .root = evaluate_member(root_member, *members, state.rank),
                               .kind = kind};
    return true;
  };
}

CompiledStep compile_alltoallv(const Section& step, Context& context) {
  Scope scope = step.scope();
  scope.define("peer", &context.peer, step.node().place());
  return [peer = &context.peer, group = &context.groups.find(step, in_group),
          size = step.subsection(step.node(), "nccl_alltoallv", scope).formula(block),
          stream_number = NameOrNumber(step, in_stream, context)](RankState& state, std::int64_t part,
                                                                  Operation::Action& action) {
    const Communicator* members = group->of(state.rank);
    if (part > 0 || members == nullptr) return false;
    op::GpuCollective call{
        .communicator = members, .stream = stream_number(), .kind = CollectiveKind::alltoallv};
    state.extras().blocks.resize(members->size());
    for (int member = 0; member < members->size(); ++member) {
      *peer = member;
      call.bytes += state.extras().blocks[member] = size();
    }
    call.blocks = state.extras().blocks;
    action = call;
    return true;
  };
}

template <bool Sends, bool JoinsNext = false>
CompiledStep compile_message(const Section& step, Context& context) {
  return [group = &context.groups.find(step, in_group),
          size = Sends || step.has(bytes) ? step.formula(bytes) : Formula<Bytes>(),
          peer = step.formula(Sends ? to : from), joins_next = JoinsNext || step.get(with_next),
          stream_number = NameOrNumber(step, in_stream, context)](RankState& state, std::int64_t part,
                                                                  Operation::Action& action) {
    const Communicator* members = group->of(state.rank);
    if (part > 0 || members == nullptr) return false;
    action =
        op::GpuMessage{members,         size(), members->rank_at(evaluate_member(peer, *members, state.rank)),
                       stream_number(), Sends,  joins_next};
    return true;
  };
}

CompiledStep compile_exchange(const Section& step, Context& context) {
  return [send = compile_message<true, true>(step, context), receive = compile_message<false>(step, context)](
             RankState& state, std::int64_t part, Operation::Action& action) {
    return part < 2 && (part == 0 ? send : receive)(state, 0, action);
  };
}

}  // namespace

std::vector<StepKind> nccl_steps() {
  std::vector<StepKind> kinds{{"nccl_send", &send_schema, compile_message<true>},
                              {"nccl_recv", &receive_schema, compile_message<false>},
                              {"nccl_sendrecv", &exchange_schema, compile_exchange},
                              {"nccl_alltoallv", &uneven_schema, compile_alltoallv}};
  for (int number = 0; number < collective_kinds; ++number) {
    if (const auto kind = static_cast<CollectiveKind>(number);
        is_in_nccl(kind) && kind != CollectiveKind::alltoallv)
      kinds.push_back({fmt::format("nccl_{}", name_of(kind)),
                       has_root(kind) ? &rooted_schema : &rootless_schema,
                       std::bind_front(compile_collective, kind)});
  }
  return kinds;
}

}  // namespace forerun::workload::synthetic
