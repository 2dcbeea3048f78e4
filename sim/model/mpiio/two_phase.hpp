// Two-phase collective I/O, which works in rounds. In each round of a write, the ranks agree on sizes, and
// each aggregator gathers one buffer over the network and writes it. A read goes the other way. A round ends
// with its slowest aggregator:
//   2 log2(ranks) messages + ranks x rank overhead + exchange + buffer / copy rate + the file call
// Pieces from other nodes are also packed. With write-behind, the servers' part of a round overlaps the rest.
// If there are many rounds, a sample is simulated in which each round represents several. Buffers with holes
// are not read first.
#pragma once

#include "model/mpi/transport.hpp"
#include "model/mpiio/domains.hpp"
#include "model/storage/file_system.hpp"
#include "ops/strided.hpp"

namespace forerun::model {

struct MpiIoSettings {
  bool is_by_stripe;
  int per_target;  // 0 selects the driver's default.
  Bytes buffer;
  Bandwidth copy_rate;
  Seconds rank_overhead;
  Bandwidth pack_rate;
  std::optional<bool> writes_behind;
};

// One rank's part in a call.
struct Portion {
  Rank rank;
  Client client;
  Call call;  // without an offset or a size
  Strided view;
  Callback done;
};

class TwoPhase {
 public:
  TwoPhase(const MpiIoSettings& settings, FlowEngine& engine, Transport& transport, FileSystem& file_system);

  // The portions must be sorted by rank, and must outlive the task.
  Task run(std::span<const Portion> portions);

  Bottleneck bottleneck() const { return copying_.bottleneck(); }

 private:
  class Owners;

  std::vector<const Portion*> choose_aggregators(std::span<const Portion> portions,
                                                 StripeLayout layout) const;
  bool writes_behind(const Call& call) const;
  Task aggregate(const Portion* aggregator, const Owners* owners, Window window, double times,
                 bool follows_on);

  const MpiIoSettings& settings_;
  FlowEngine& engine_;
  Transport& transport_;
  FileSystem& file_system_;
  BusyTime copying_;
  Path path_;
};

}  // namespace forerun::model
