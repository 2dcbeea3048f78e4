// Simulates the messages of a regular phase as a few flows. Each round ends when its slowest message does.
// With k messages per member and the overhead o, a round takes
//   max(2 k o, o + L + T + o) + the time to pack and reduce
// T is the time of all its messages as one flow. For a rendezvous, L is three latencies of the longest route.
// A shift is a round in which each member sends to the member at a fixed offset. Eager shifts overlap as in a
// pipeline, so for them L is the mean latency.
#pragma once

#include <vector>

#include "model/mpi/algorithms/stages.hpp"
#include "model/mpi/grouped/phase_state.hpp"

namespace forerun::model {

class Lockstep {
 public:
  Lockstep(FlowEngine& engine, Transport& transport) : engine_(engine), transport_(transport) {}

  // If `newcomers` is not empty, the phase must have one round. Only the messages between a newcomer and a
  // member that has entered are then sent.
  void run(const PhaseState& state, std::span<const int> newcomers, Callback done);

  // A ring takes the time that ring_sample.hpp finds, or longer if its traffic is held up on shared links.
  void run_ring(const PhaseState& state, Callback done);

 private:
  struct Run {
    const PhaseState* state;
    std::vector<collective::Stage> stages;
    std::size_t next;
    Callback done;
    std::vector<bool> is_newcomer;  // empty if all members take part
  };

  // The messages of a round that stay within their nodes, or the messages that leave them.
  struct Group {
    Path path;
    double messages = 0;
    Seconds latencies;  // the sum over the messages
  };

  void advance(Run& run);
  void find_groups(const PhaseState& state, std::span<const int> offsets,
                   const std::vector<bool>& is_newcomer);
  void add_members(const PhaseState& state, int offset, const std::vector<bool>& is_newcomer);
  void add(const PhaseState& state, Rank from, Rank to, int messages);

  FlowEngine& engine_;
  Transport& transport_;
  Pool<Run> runs_;
  LatchPool latches_;
  std::array<Group, 2> groups_;
  Path message_path_;
};

}  // namespace forerun::model
