// Builds the file calls of a Darshan log. DXT's calls are used as recorded. Counters give only totals, so
// their calls get sizes from the histogram, even spacing in time, and consecutive, strided or random offsets.
// Many calls are joined into runs, each of which is one operation.
#pragma once

#include "traces/darshan/events.hpp"
#include "traces/darshan/log.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::darshan {

// Adds the files that the calls use to the recording.
void gather_calls(Log& log, Recording& recording, Calls& calls);

}  // namespace forerun::traces::darshan
