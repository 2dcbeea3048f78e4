// Applies the what-ifs `shared` and `alignment` to a trace, by moving the ranks' data to other files or
// offsets.
#pragma once

#include "workload/passes/what_ifs.hpp"

namespace forerun::workload {

// Returns `program` itself if no file has these settings. `changes` must outlive the use of the result.
std::shared_ptr<Program> with_moved_data(const std::shared_ptr<Program>& program, const WhatIfs& changes);

}  // namespace forerun::workload
