// Fills the time between a rank's file calls. Darshan does not record what a rank does there, so the ranks
// are assumed to run in lockstep. The run is cut into phases where a burst of I/O has ended on all ranks, and
// the ranks meet at a barrier there. In each phase, every rank computes as long as the rank that is busiest
// with I/O, and waits for that rank in the rest of its gaps. The wait is dropped, because the replay
// simulates the I/O that caused it.
#pragma once

#include <optional>

#include "traces/darshan/events.hpp"
#include "traces/darshan/log.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::darshan {

// Each time is the maximum over the ranks.
struct GapTimes {
  Seconds dropped;      // dropped as a wait for another rank's I/O
  Seconds recorded;     // all gaps, before any time is dropped
  Seconds unexplained;  // kept as fixed delays
  Seconds compute;      // kept as compute
};

// Writes each rank's calls to its thread, with compute and delays between them.
GapTimes write_threads(const Log& log, Calls& calls, std::optional<Seconds> recorded_io,
                       Recording& recording);

}  // namespace forerun::traces::darshan
