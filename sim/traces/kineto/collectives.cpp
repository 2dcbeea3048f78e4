#include "traces/kineto/collectives.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/text.hpp"

namespace forerun::traces::kineto {
namespace {

constexpr std::string_view lacks_metadata =
    "has no size or no group in the profile, so it keeps its recorded duration on any network; PyTorch 2.2 "
    "and later record both";
constexpr std::string_view lacks_partner =
    "has no matching call in the other profiles, so it keeps its recorded duration on any network";

// A barrier is an allreduce of a few bytes.
std::optional<CollectiveKind> collective_kind_of(std::string_view call_name) {
  using enum CollectiveKind;
  std::string name(call_name);
  std::erase(name, '_');
  for (const auto& [word, kind] : {std::pair("allreduce", allreduce),
                                   {"barrier", allreduce},
                                   {"allgather", allgather},
                                   {"reducescatter", reduce_scatter},
                                   {"alltoall", alltoall},
                                   {"broadcast", bcast},
                                   {"reduce", reduce}}) {
    if (name.find(word) != std::string::npos) return kind;
  }
  return std::nullopt;
}

// PyTorch states the peer of a send or receive as a rank of the world. In a group of two, the peer is the
// other member even where the profile does not state it.
std::optional<Rank> peer_of(const Communication& call, Rank rank) {
  const auto& members = call.group->members;
  if (call.peer != rank && std::ranges::count(members, call.peer) > 0) return call.peer;
  if (members.size() == 2) return members[members.front() == rank ? 1 : 0];
  return std::nullopt;
}

bool is_usable(const Communication& call, Rank rank) {
  if (call.group == nullptr) return false;
  const auto& listed = call.group->members;
  const std::set<Rank> members(listed.begin(), listed.end());
  const bool is_message = call.name == "send" || call.name == "recv";
  return members.contains(rank) && members.size() == listed.size() && *members.begin() >= 0 &&
         *members.rbegin() < max_ranks &&
         (is_message ? peer_of(call, rank).has_value() : collective_kind_of(call.name).has_value());
}

// The kernels of PyTorch's symmetric memory, vLLM, DeepEP, NVSHMEM and MSCCL++ spin until their peers arrive.
bool communicates_without_nccl(std::string_view kernel) {
  return std::ranges::any_of(
      std::array{"multimem_all_", "_shot_all_reduce", "cross_device_reduce",
                 "deep_ep::", "dpsk::ep::", "nvshmem", "mscclpp"},
      [&](std::string_view part) { return kernel.find(part) != std::string_view::npos; });
}

}  // namespace

Collectives::Candidate Collectives::register_kernel(Rank rank, const Activity& activity,
                                                    Operation::Action& action) {
  const auto prefix = lower_case(activity.name.substr(0, 4));
  const bool is_nccl = prefix == "nccl" || prefix == "rccl";
  if (activity.kind != Activity::Kind::kernel || !(is_nccl || communicates_without_nccl(activity.name)))
    return {};
  std::get<op::Kernel>(action).is_fixed = true;
  if (!is_nccl) {
    recording_.trace_warnings.add("a kernel that communicates without NCCL",
                                  "keeps its recorded duration on any network and GPU", activity.where);
    return {};
  }
  const auto& call = activity.communication;
  if (!is_usable(call, rank)) {
    recording_.trace_warnings.add("an NCCL kernel", lacks_metadata, activity.where);
    return {};
  }
  const auto& [group, members] = *call.group;
  SequenceKey key{group, members};
  if (call.name == "send") std::tie(key.sender, key.receiver) = std::pair(rank, *peer_of(call, rank));
  if (call.name == "recv") std::tie(key.sender, key.receiver) = std::pair(*peer_of(call, rank), rank);
  auto& sequence = *sequences_.try_emplace(std::move(key)).first;
  ++sequence.second.calls[rank];
  return {&sequence, call.bytes, collective_kind_of(call.name).value_or(CollectiveKind::allreduce)};
}

int Collectives::finish_counting() {
  int ranks = 0;
  for (auto& [key, state] : sequences_) {
    const bool is_alone = key.sender != no_peer && state.calls.size() < 2;
    const auto common_calls = is_alone ? 0 : std::ranges::min(state.calls | std::views::values);
    for (auto& [rank, calls] : state.calls) calls = common_calls;
    if (common_calls == 0) continue;
    state.members = &recording_.add_communicator(key.members);
    ranks = std::max(ranks, std::ranges::max(key.members) + 1);
  }
  return ranks;
}

void Collectives::convert(Rank rank, const Candidate& candidate, Operation& operation) {
  if (candidate.sequence == nullptr) return;
  auto& [key, state] = *candidate.sequence;
  const auto kernel = std::get<op::Kernel>(operation.action);
  const StreamNumber stream = kernel.stream;
  const bool sends = rank == key.sender;
  if (state.calls.at(rank)-- <= 0)
    return recording_.trace_warnings.add("an NCCL kernel", lacks_partner, operation.where);
  simulated_[rank] += kernel.time;
  if (key.sender != no_peer) {
    operation.action = op::GpuMessage{
        state.members, candidate.bytes, sends ? key.receiver : key.sender, stream, sends, false, true};
  } else {
    operation.action = op::GpuCollective{
        state.members, candidate.bytes, stream, 0, static_cast<int>(state.calls.size()), candidate.kind,
        true};
  }
}

Seconds Collectives::simulated_time() const {
  return simulated_.empty() ? Seconds() : std::ranges::max(simulated_ | std::views::values);
}

}  // namespace forerun::traces::kineto
