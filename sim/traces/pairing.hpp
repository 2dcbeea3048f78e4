// Counts a trace's sends against its receives, and repairs the operations that a lossy trace left unmatched.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "ops/operation.hpp"

namespace forerun::traces {

class Pairing {
 public:
  enum class Unpaired : std::uint8_t {
    keep,    // the format records calls, so an unmatched call may be a bug in the program
    repair,  // the format records completions, so the other side happened and was not recorded
  };

  explicit Pairing(Unpaired unpaired) : repairs_(unpaired == Unpaired::repair) {}

  void count(Rank rank, const op::Send& send);
  void count(Rank rank, const op::Receive& receive);
  void count(Rank rank, const op::Collective& call);

  // Ends the counting, and returns warnings about what will be repaired.
  std::vector<std::string> finish_counting();
  bool has_work() const {
    return !channels_.empty() || ambiguous_receives_ > 0 || !collective_counts_.empty();
  }

  // A send that nothing receives must not block. A receive that nothing is sent to must not wait.
  void repair(Rank rank, op::Send& send);
  void repair(Rank rank, op::Receive& receive);

  // Returns whether the trace has this call on every member. Each call must be passed once, in order.
  bool has_all_members(Rank rank, const op::Collective& call);

 private:
  // A channel is a receiver, a tag, a sender and a communicator. Tags are reduced modulo a constant, so that
  // memory use does not grow with the trace's length.
  using Channel = std::tuple<Rank, int, Rank, int>;

  struct Hash {
    std::size_t operator()(const Channel& channel) const;
  };

  struct Counts {
    std::int64_t sends = 0;
    std::int64_t receives = 0;
  };

  Channel channel(Rank from, Rank to, int tag, const Communicator& communicator) const;

  bool repairs_;
  tsl::robin_map<Channel, Counts, Hash> channels_;
  std::map<std::pair<Rank, int>, std::int64_t>
      spare_messages_;  // by receiver and tag; the total is under any_tag
  std::int64_t ambiguous_receives_ = 0;
  std::map<Rank, std::int64_t> ambiguous_by_receiver_;
  std::map<const Communicator*, std::vector<std::int64_t>>
      collective_counts_;  // the number of calls of each member
};

}  // namespace forerun::traces
