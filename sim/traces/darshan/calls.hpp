// The file calls of a Darshan log, in the order of ranks and times. DXT's calls are taken as they are.
// Counters give only totals: their calls get the sizes of the histogram, even steps in time, and offsets in a
// row or at random.
#pragma once

#include "traces/darshan/log.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::darshan {

struct Event {
  Seconds start;
  Seconds end;
  Operation operation;
  Rank rank = 0;

  bool operator<(const Event& other) const {
    return rank == other.rank ? start < other.start : rank < other.rank;
  }
};

struct Calls {
  ExternalSorter<Event> events;
  std::set<std::string> modules;                          // that the calls come from
  std::map<std::string, std::pair<Bytes, Bytes>> totals;  // read and written, by module
  double kept = 1;  // the part of the counted calls that is left after joining
  bool is_reconstructed = false;
};

// Adds the files that the calls use to the recording.
void gather_calls(Log& log, Recording& recording, Calls& calls);

}  // namespace forerun::traces::darshan
