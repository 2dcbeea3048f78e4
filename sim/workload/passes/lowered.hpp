// A program as the engine sees it: its selections have become file calls, and its what-ifs are applied.
#pragma once

#include "workload/passes/what_ifs.hpp"

namespace forerun::workload {

// The same program where there is nothing to do.
std::shared_ptr<Program> lowered(const std::shared_ptr<Program>& program, std::unique_ptr<WhatIfs> changes);

}  // namespace forerun::workload
