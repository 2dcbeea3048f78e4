// The time between a rank's file calls. Darshan does not see what a rank does there, so the ranks are taken
// to run in step: each computes as long as the rank that is busiest with I/O, and the rest of its gaps is a
// wait for that rank. The wait is dropped, because the replay simulates the I/O that caused it.
#pragma once

#include <optional>

#include "traces/darshan/calls.hpp"

namespace forerun::traces::darshan {

// Each is of the rank where it is longest.
struct GapTimes {
  Seconds dropped;      // as a wait for another rank's I/O
  Seconds recorded;     // before any is dropped
  Seconds unexplained;  // kept as fixed delays
};

// Writes each rank's calls to its thread, with compute and delays between them.
GapTimes write_threads(const Log& log, Calls& calls, std::optional<Seconds> recorded_io, Spool& spool);

}  // namespace forerun::traces::darshan
