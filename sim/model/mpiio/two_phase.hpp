// Two-phase collective I/O, which works in rounds. In each round of a write, the ranks agree on sizes, and
// each aggregator gathers one buffer over the network and writes it. A read goes the other way. A round ends
// with its slowest aggregator:
//   2 log2(ranks) messages + ranks x rank overhead + the slowest target + exchange + buffer / copy rate + the
//   file call
// Pieces from other nodes are also packed. With write-behind, the servers' part of a round overlaps the rest.
// A buffer with holes is read before it is written. If there are many rounds, several are simulated together.
#pragma once

#include "model/mpi/transport.hpp"
#include "model/mpiio/planner.hpp"

namespace forerun::model {

// How far MPI-IO has written each file. A sieve or a buffer reads nothing beyond that, unless the file has a
// declared size.
class FileLengths {
 public:
  // Each returns its argument. A read is cut to the bytes that exist.
  Call write(const Call& call);
  Call read_before(Call write) const;

 private:
  std::unordered_map<std::uint64_t, Bytes> lengths_;
};

class TwoPhase {
 public:
  TwoPhase(const MpiIoSettings& settings, FlowEngine& engine, Transport& transport, FileSystem& file_system,
           FileLengths& lengths);

  // The arguments must outlive the task.
  Task run(std::span<const Portion> portions, const Owners& owners, const CollectivePlan& plan,
           StripeLayout layout);

  void add_bottlenecks(Bottlenecks& bottlenecks) const;

 private:
  Task aggregate(const Portion* aggregator, Work work);

  const MpiIoSettings& settings_;
  FlowEngine& engine_;
  Transport& transport_;
  FileSystem& file_system_;
  FileLengths& lengths_;
  BusyTime copying_;
  BusyTime slowest_target_;
  BusyTime logged_exchange_;
  Path path_;
};

}  // namespace forerun::model
