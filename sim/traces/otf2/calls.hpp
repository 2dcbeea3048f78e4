// What an OTF2 region's name and a collective's byte counts say about the MPI call behind them.
#pragma once

#include <cstdint>
#include <string>

#include "ops/operation.hpp"

namespace forerun::traces::otf2 {

struct Call {
  enum class Kind : std::uint8_t {
    compute,  // not MPI, or MPI that involves no other rank
    init,
    finalize,
    exchange,  // MPI_Sendrecv
    wait_one,
    wait_all,
    poll,  // tests and probes, whose time is waiting
    free_request,
    file,
    other,
  };

  std::string name;
  Kind kind = Kind::compute;
  SendMode mode = SendMode::standard;
};

Call classify(const std::string& region);

struct Traffic {
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

// How the archive's writer counts the bytes of a collective.
struct Counting {
  bool is_per_peer = true;  // as Score-P does; EZTrace counts the buffer once

  // Over the whole archive: what roots sent that record no receipt, and what leaves received.
  Traffic broadcasts;
};

// The size of op::Collective. Where blocks differ, the record holds only totals, and this is their mean.
Bytes collective_size(CollectiveKind kind, Traffic traffic, int members, bool is_root,
                      const Counting& counting);

}  // namespace forerun::traces::otf2
