// Applies the what-if `collective` to a trace.
//
// A collective call needs all ranks that use the file, in the same order. The trace is therefore cut into
// intervals at the collectives that those ranks already make. In each interval, the rank with the most calls
// sets the sequence, and the other ranks join the calls that they lack with no data. That could deadlock if
// the ranks also exchange messages, so such an interval changes only if all ranks make the same calls.
#pragma once

#include "workload/passes/what_ifs.hpp"

namespace forerun::workload {

// Returns `program` itself if no file has this setting. `changes` must outlive the use of the result.
std::shared_ptr<Program> with_collective_calls(const std::shared_ptr<Program>& program,
                                               const WhatIfs& changes);

}  // namespace forerun::workload
