#include "traces/native/nccl_groups.hpp"

#include <algorithm>
#include <set>

#include "traces/native/fields.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {
namespace {

void for_each_gpu_record(const ProcessRankMap& rank_map, Kind kind,
                         const std::function<void(const Record&, Rank)>& visit) {
  for (Rank rank = 0; rank < std::ssize(rank_map.ranks); ++rank) {
    for (const Process* process : rank_map.ranks[rank].processes) {
      if (!process->has_gpu()) continue;
      Archive::read(*process->part, [&](const Record& record) {
        if (record.kind == kind) visit(record, rank);
      });
    }
  }
}

op::GpuCollective to_gpu_collective(const NcclRequest& call, const Communicator* members,
                                    StreamNumber stream) {
  using enum CollectiveKind;
  constexpr std::array kinds{allreduce, allgather, reduce_scatter, bcast, reduce, alltoall};
  const auto kind = kinds.at(static_cast<std::size_t>(call.what));
  const bool counts_a_block = kind == allgather || kind == reduce_scatter || kind == alltoall;
  return {members, call.bytes * (counts_a_block ? call.members : 1), stream, call.peer, 0, kind, true};
}

}  // namespace

NcclRequest::NcclRequest(Fields fields)
    : what(checked_enum(fields[0], NcclCall::receive)),
      token(fields[1]),
      members(checked_int(fields[2])),
      stream(fields[3]),
      peer(checked_int(fields[4])),
      bytes(checked_quantity<Bytes>(fields[5])) {}

NcclGroups::NcclGroups(const ProcessRankMap& rank_map, Recording& recording) {
  for_each_gpu_record(rank_map, Kind::nccl_group, [&](const Record& record, Rank rank) {
    auto& group = groups_[record.fields[0]];
    group.by_order.emplace(std::vector(record.fields.begin() + 1, record.fields.end()), rank);
    group.min_time = std::min(group.min_time, record.timing.value_or(Timing()).call);
  });
  if (groups_.empty()) return;
  for (auto& [token, group] : groups_) {
    std::vector<Rank> members;
    for (const auto& [order, rank] : group.by_order) members.push_back(rank);
    if (std::set(members.begin(), members.end()).size() == members.size())
      group.members = &recording.add_communicator(members);
  }
  for_each_gpu_record(rank_map, Kind::nccl_call, [&](const Record& record, Rank rank) {
    if (const NcclRequest call(record.fields); has_communicator(call, rank))
      ++calls_left_[sequence_of(call, rank)][rank];
  });
  for (auto& [sequence, counts] : calls_left_) {
    const auto [token, sender, receiver] = sequence;
    auto common = counts.begin()->second;
    for (const auto& [rank, count] : counts) common = std::min(common, count);
    if (std::ssize(counts) < (sender != no_peer ? 2 : groups_.at(token).members->size())) common = 0;
    for (auto& [rank, count] : counts) count = common;
  }
}

Seconds NcclGroups::creation_time(Field token) const {
  return to_seconds(find_definition(groups_, token).min_time);
}

bool NcclGroups::has_communicator(const NcclRequest& call, Rank rank) const {
  const auto group_entry = groups_.find(call.token);
  const Communicator* members = group_entry != groups_.end() ? group_entry->second.members : nullptr;
  return members != nullptr && members->size() == call.members && call.peer < call.members &&
         members->member_of(rank) != Communicator::not_a_member;
}

NcclGroups::Sequence NcclGroups::sequence_of(const NcclRequest& call, Rank rank) const {
  if (!call.is_message()) return {call.token, no_peer, no_peer};
  const Rank peer = groups_.at(call.token).members->rank_at(call.peer);
  return call.what == NcclCall::send ? Sequence{call.token, rank, peer} : Sequence{call.token, peer, rank};
}

std::optional<Operation::Action> NcclGroups::take(const NcclRequest& call, Rank rank, StreamNumber stream) {
  if (calls_left_[sequence_of(call, rank)][rank]-- <= 0) return std::nullopt;
  const Communicator* members = groups_.at(call.token).members;
  if (!call.is_message()) return to_gpu_collective(call, members, stream);
  return op::GpuMessage{members, call.bytes, members->rank_at(call.peer), stream, call.what == NcclCall::send,
                        false,   true};
}

}  // namespace forerun::traces::native
