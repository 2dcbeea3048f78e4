// Finds the refrain of a recorded lane: the stretch across its middle in which operations recur exactly.
#pragma once

#include "traces/spool.hpp"

namespace forerun {

// As Spool::open, and Repeating too. It looks only when it is listened to.
std::unique_ptr<OperationStream> open_with_refrain(const Spool& spool, int lane);

}  // namespace forerun
