// NCCL's collectives and messages.
#include <fmt/core.h>

#include "core/error.hpp"
#include "workload/synthetic/gpu_steps.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<Bytes> whole{"bytes", required,
                                 "The larger of a rank's two buffers, as nccl-tests counts"};
constexpr Parameter<Bytes> bytes{"bytes", required, "Size of the message"};
constexpr Parameter<int> root{"root", "0", "The root, within the group"};
constexpr Parameter<int> to{"to", required, "The receiver, within the group"};
constexpr Parameter<int> from{"from", required, "The sender, within the group"};
constexpr Parameter<Bytes> buffer{"bytes", no_default, "For the reader: the sender sets the size"};
constexpr Parameter<bool> with_next{"with_next", "false",
                                    "Runs beside the next call in its stream, as in a group"};

const Schema rootless_schema{"nccl_allreduce",
                             "step",
                             "nccl_allreduce, nccl_allgather, nccl_reduce_scatter and nccl_alltoall",
                             {whole, in_group, in_stream}};
const Schema rooted_schema{
    "nccl_bcast", "step", "nccl_bcast and nccl_reduce", {whole, root, in_group, in_stream}};
const Schema send_schema{
    "nccl_send", "step", "Send from GPU to GPU", {to, bytes, with_next, in_group, in_stream}};
const Schema receive_schema{
    "nccl_recv", "step", "Receive that", {from, buffer, with_next, in_group, in_stream}};
const Schema exchange_schema{"nccl_sendrecv", "step", "Both at once", {to, from, bytes, in_group, in_stream}};

int member_at(const Formula<int>& formula, const Communicator& members, Rank rank) {
  const int member = formula();
  if (member >= members.size())
    throw InputError(formula.where(),
                     fmt::format("on rank {} this is {}, outside 0 to {}", rank, member, members.size() - 1));
  return member;
}

Step compile_collective(CollectiveKind kind, const Section& step, Context& context) {
  return [kind, group = &context.groups.find(step, in_group), size = step.formula(whole),
          first = step.formula(root), queue = NameOrNumber(step, in_stream, context)](
             RankState& state, std::int64_t part, Operation::Action& action) {
    const Communicator* members = group->of(state.rank);
    if (part > 0 || members == nullptr) return false;
    action = op::GpuCollective{.communicator = members,
                               .bytes = size(),
                               .stream = queue(),
                               .root = member_at(first, *members, state.rank),
                               .kind = kind};
    return true;
  };
}

template <bool Sends, bool JoinsNext = false>
Step compile_message(const Section& step, Context& context) {
  return [group = &context.groups.find(step, in_group),
          size = Sends || step.has(bytes) ? step.formula(bytes) : Formula<Bytes>(),
          peer = step.formula(Sends ? to : from), joins_next = JoinsNext || step.get(with_next),
          queue = NameOrNumber(step, in_stream, context)](RankState& state, std::int64_t part,
                                                          Operation::Action& action) {
    const Communicator* members = group->of(state.rank);
    if (part > 0 || members == nullptr) return false;
    action = op::GpuMessage{members, size(), members->rank_at(member_at(peer, *members, state.rank)),
                            queue(), Sends,  joins_next};
    return true;
  };
}

Step compile_exchange(const Section& step, Context& context) {
  return [send = compile_message<true, true>(step, context), receive = compile_message<false>(step, context)](
             RankState& state, std::int64_t part, Operation::Action& action) {
    return part < 2 && (part == 0 ? send : receive)(state, 0, action);
  };
}

}  // namespace

std::vector<StepKind> nccl_steps() {
  std::vector<StepKind> kinds{{"nccl_send", &send_schema, compile_message<true>},
                              {"nccl_recv", &receive_schema, compile_message<false>},
                              {"nccl_sendrecv", &exchange_schema, compile_exchange}};
  for (int number = 0; number < collective_kinds; ++number) {
    if (const auto kind = static_cast<CollectiveKind>(number); is_in_nccl(kind))
      kinds.push_back({fmt::format("nccl_{}", name_of(kind)),
                       has_root(kind) ? &rooted_schema : &rootless_schema,
                       std::bind_front(compile_collective, kind)});
  }
  return kinds;
}

}  // namespace forerun::workload::synthetic
