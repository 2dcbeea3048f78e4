// Records the pipes, socket pairs and named semaphores through which the processes of a rank wait for each
// other, and the waits of its threads. These calls are not timed: their CPU time stays compute, and their
// waiting is time off the CPU.
#pragma once

#include "hook.hpp"

namespace forerun::record {

// Handles a read or a write on a descriptor that is not a regular file.
void record_pipe_transfer(Call& call, Kind kind, int descriptor);

}  // namespace forerun::record
