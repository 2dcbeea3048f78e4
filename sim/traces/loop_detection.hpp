// Finds the main loop of a recorded thread: the stretch around its middle in which the operations repeat
// exactly.
#pragma once

#include "traces/spool.hpp"

namespace forerun::traces {

// Like Spool::open, but the stream is also a PeriodicStream. It searches for the loop only when `listen` is
// called.
std::unique_ptr<OperationStream> open_with_loop_period(const Spool& spool, int thread);

}  // namespace forerun::traces
