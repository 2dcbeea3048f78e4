// Builds the file calls of a Darshan log, sorted by rank and time. DXT's calls are used as recorded. Counters
// give only totals, so their calls get sizes from the histogram, even spacing in time, and sequential or
// random offsets.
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
  std::set<std::string> modules;                          // the modules that the calls come from
  std::map<std::string, std::pair<Bytes, Bytes>> totals;  // read and written, by module
  double kept = 1;  // the share of the counted calls that remains after merging
  bool is_reconstructed = false;
};

// Adds the files that the calls use to the recording.
void gather_calls(Log& log, Recording& recording, Calls& calls);

}  // namespace forerun::traces::darshan
