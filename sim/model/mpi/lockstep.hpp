// Simulates a symmetric collective as a whole, instead of message by message. It starts when the last member
// has entered, and each round ends when its slowest message does. With k messages per member and the overhead
// o, a round takes
//   max(2 k o, o + L + T + o) + the time to pack and reduce
// T is the time of all its messages as one flow. For a rendezvous, L is three latencies of the longest route.
// A shift is a round in which each member sends to the member at a fixed offset. Eager shifts overlap as in a
// pipeline, so for them L is the mean latency.
#pragma once

#include <vector>

#include "model/mpi/algorithms/stages.hpp"
#include "model/mpi/transport.hpp"

namespace forerun::model {

class Lockstep {
 public:
  Lockstep(FlowEngine& engine, Transport& transport) : engine_(engine), transport_(transport) {}

  // `work` is the time for which one member packs and reduces in the whole collective.
  void run(const Communicator& members, collective::Symmetry symmetry, std::vector<collective::Stage> stages,
           Seconds work, Callback done, bool is_on_gpu = false);

 private:
  struct Run {
    const Communicator* members;
    collective::Symmetry symmetry;
    std::vector<collective::Stage> stages;
    std::size_t next;
    Callback done;
    bool is_on_gpu;
  };

  // The messages of a round that stay within their nodes, or the messages that leave them.
  struct Group {
    Path path;
    double messages = 0;
    Seconds latencies;  // the sum over the messages
  };

  void advance(Run& run);
  void find_groups(const Run& run, const collective::Stage& stage);
  void add(Rank from, Rank to, int messages, bool is_on_gpu);

  FlowEngine& engine_;
  Transport& transport_;
  Pool<Run> runs_;
  LatchPool latches_;
  std::array<Group, 2> groups_;
  Path message_path_;
};

}  // namespace forerun::model
