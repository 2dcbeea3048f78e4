// Two-phase collective I/O, which works in rounds. In each round of a write, the ranks agree on sizes, and
// each aggregator gathers one buffer over the network and writes it. A read goes the other way. A round ends
// with its slowest aggregator:
//   2 log2(ranks) messages + ranks x rank overhead + the slowest target + exchange + buffer / copy rate + the
//   file call
// Pieces from other nodes are also packed. With write-behind, the servers' part of a round overlaps the rest.
// A buffer with holes is read before it is written. If there are many rounds, several are simulated together.
#pragma once

#include "model/mpi/transport.hpp"
#include "model/mpiio/owners.hpp"
#include "model/storage/file_system.hpp"

namespace forerun::model {

struct MpiIoSettings {
  std::optional<bool> is_by_stripe;  // If it is empty, the file system's driver decides.
  int per_target;                    // 0 selects the driver's default.
  Bytes buffer;
  Bandwidth copy_rate;
  Seconds rank_overhead;
  Bandwidth pack_rate;
  std::optional<bool> writes_behind;
};

// How far MPI-IO has written each file. A sieve or a buffer reads nothing beyond that, unless the file has a
// declared size.
class FileLengths {
 public:
  // Each returns its argument. A read is cut to the bytes that exist.
  const Call& write(const Call& call);
  Call read_before(Call write) const;

 private:
  std::unordered_map<std::uint64_t, Bytes> lengths_;
};

class TwoPhase {
 public:
  TwoPhase(const MpiIoSettings& settings, FlowEngine& engine, Transport& transport, FileSystem& file_system,
           FileLengths& lengths);

  // Whether ROMIO's Lustre driver handles the call. That driver gathers every write, and leaves reads to the
  // generic driver.
  bool is_by_stripe(const Call& call) const;

  // The portions must be sorted by rank, and must outlive the task.
  Task run(std::span<const Portion> portions);

  void add_bottlenecks(Bottlenecks& bottlenecks) const;

 private:
  // What one aggregator does in some consecutive rounds.
  struct Work {
    Window first;        // its first window that is not empty
    double windows = 0;  // those that are not empty
    double with_holes = 0;
    Bytes bytes;     // in the file
    Bytes selected;  // by the ranks
    Bytes stride;
    Seconds logged_exchange;  // the least time that the exchange takes
  };

  int count_aggregators(const Call& call, StripeLayout layout, int nodes, int ranks) const;
  std::vector<const Portion*> choose_aggregators(std::span<const Portion> portions,
                                                 StripeLayout layout) const;
  Domains divide(const Owners& owners, const Call& call, StripeLayout layout, int aggregators) const;
  static Work work_of(const Owners& owners, const Domains& domains, int aggregator, Window rounds,
                      std::int64_t sampled);
  Task aggregate(const Portion* aggregator, const Owners* owners, Work work);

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
