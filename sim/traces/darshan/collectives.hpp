// Rebuilds the collective MPI-IO calls of a Darshan log, so that the platform's MPI-IO can lower them again.
// The log does not show how the ranks' pieces interleave, so each rank's part of a call is one block. The
// file calls beneath show whether the library gathered the data, how many holes it wrote over, and how long
// it exchanged.
#pragma once

#include "traces/darshan/events.hpp"
#include "traces/darshan/log.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::darshan {

// The files with collective calls, unless DXT traced the calls beneath.
std::set<std::string> find_collective_paths(const Log& log);

void add_collective_calls(const Log& log, Recording& recording, Calls& calls);

// The fraction of a record's calls that is independent. These are assumed to be its smallest calls.
double independent_share(const Counters& counters, Direction direction);

}  // namespace forerun::traces::darshan
