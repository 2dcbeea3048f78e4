// Works out the members of NCCL's communicators, of which each process knows only its own position, and turns
// their recorded calls into operations.
#pragma once

#include <map>
#include <optional>

#include "traces/native/format/gpu_records.hpp"
#include "traces/native/process_rank_map.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::native {

// An `nccl_call` record.
struct NcclRequest {
  explicit NcclRequest(Fields fields);

  bool is_message() const { return what == NcclCall::send || what == NcclCall::receive; }

  NcclCall what;
  Field token;
  int members;
  Field stream;
  int peer;
  Bytes bytes;
};

class NcclGroups {
 public:
  NcclGroups(const ProcessRankMap& rank_map, Recording& recording);

  // Returns how long creating the communicator took the member that arrived last, and so waited for no other
  // member.
  Seconds creation_time(Field token) const;

  // Returns whether the trace has all members of the call's communicator, each in a different rank.
  bool has_communicator(const NcclRequest& call, Rank rank) const;

  // Returns the operation for a call on a known communicator. Each call must be passed once, in order. The
  // result is empty for a message to the sender itself, and for a call whose other side the trace lacks.
  std::optional<Operation::Action> take(const NcclRequest& call, Rank rank, StreamNumber stream);

 private:
  struct Group {
    std::multimap<std::vector<Field>, Rank> by_order;
    Ticks min_time = Ticks::max();
    const Communicator* members = nullptr;
  };

  // Calls that match each other in order: a group's collectives, or its messages from one rank to another.
  using Sequence = std::tuple<Field, Rank, Rank>;

  Sequence sequence_of(const NcclRequest& call, Rank rank) const;

  std::map<Field, Group> groups_;
  std::map<Sequence, std::map<Rank, std::int64_t>> calls_left_;
};

}  // namespace forerun::traces::native
