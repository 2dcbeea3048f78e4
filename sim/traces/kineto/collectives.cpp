#include "traces/kineto/collectives.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/text.hpp"

namespace forerun::traces::kineto {
namespace {

constexpr std::string_view lacks_facts =
    "has no size or no group in the profile, so it keeps its recorded duration on any network; PyTorch 2.2 "
    "and later record both";
constexpr std::string_view lacks_partner =
    "has no matching call in the other profiles, so it keeps its recorded duration on any network";

// A barrier is an allreduce of a few bytes.
std::optional<CollectiveKind> collective_kind_of(std::string_view written) {
  using enum CollectiveKind;
  std::string name(written);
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
         *members.rbegin() < most_ranks &&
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

Collectives::Ticket Collectives::note(Rank rank, const Activity& activity, Operation::Action& action) {
  const auto prefix = lower_case(activity.name.substr(0, 4));
  const bool is_nccl = prefix == "nccl" || prefix == "rccl";
  if (activity.kind != Activity::Kind::kernel || !(is_nccl || communicates_without_nccl(activity.name)))
    return {};
  std::get<op::Kernel>(action).is_fixed = true;
  if (!is_nccl) {
    recording_.omissions.add("a kernel that communicates without NCCL",
                             "keeps its recorded duration on any network and GPU", activity.where);
    return {};
  }
  const auto& call = activity.communication;
  if (!is_usable(call, rank)) {
    recording_.omissions.add("an NCCL kernel", lacks_facts, activity.where);
    return {};
  }
  const auto& [group, members] = *call.group;
  Parties parties{group, members};
  if (call.name == "send") std::tie(parties.sender, parties.receiver) = std::pair(rank, *peer_of(call, rank));
  if (call.name == "recv") std::tie(parties.sender, parties.receiver) = std::pair(*peer_of(call, rank), rank);
  auto& sequence = *sequences_.try_emplace(std::move(parties)).first;
  ++sequence.second.calls[rank];
  return {&sequence, call.bytes, collective_kind_of(call.name).value_or(CollectiveKind::allreduce)};
}

int Collectives::settle() {
  int ranks = 0;
  for (auto& [parties, tally] : sequences_) {
    const bool is_alone = parties.sender != no_peer && tally.calls.size() < 2;
    const auto common = is_alone ? 0 : std::ranges::min(tally.calls | std::views::values);
    for (auto& [rank, calls] : tally.calls) calls = common;
    if (common == 0) continue;
    tally.members = &recording_.add_communicator(parties.members);
    ranks = std::max(ranks, std::ranges::max(parties.members) + 1);
  }
  return ranks;
}

void Collectives::restore(Rank rank, const Ticket& ticket, Operation& operation) {
  if (ticket.sequence == nullptr) return;
  auto& [parties, tally] = *ticket.sequence;
  const auto kernel = std::get<op::Kernel>(operation.action);
  const StreamNumber stream = kernel.stream;
  const bool sends = rank == parties.sender;
  if (tally.calls.at(rank)-- <= 0)
    return recording_.omissions.add("an NCCL kernel", lacks_partner, operation.where);
  simulated_[rank] += kernel.time;
  if (parties.sender != no_peer) {
    operation.action = op::GpuMessage{
        tally.members, ticket.bytes, sends ? parties.receiver : parties.sender, stream, sends, false, true};
  } else {
    operation.action = op::GpuCollective{
        tally.members, ticket.bytes, stream, 0, static_cast<int>(tally.calls.size()), ticket.kind, true};
  }
}

Seconds Collectives::simulated_time() const {
  return simulated_.empty() ? Seconds() : std::ranges::max(simulated_ | std::views::values);
}

}  // namespace forerun::traces::kineto
