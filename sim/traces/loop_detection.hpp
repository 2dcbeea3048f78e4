// Finds the loop_period of a recorded thread: the stretch across its middle in which operations recur
// exactly.
#pragma once

#include "traces/spool.hpp"

namespace forerun::traces {

// As Spool::open, and Repeating too. It looks only when it is listened to.
std::unique_ptr<OperationStream> open_with_loop_period(const Spool& spool, int thread);

}  // namespace forerun::traces
