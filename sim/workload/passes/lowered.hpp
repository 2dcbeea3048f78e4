// Lowers a program for the engine: turns its selections into file calls, and applies its what-ifs.
#pragma once

#include "workload/passes/what_ifs.hpp"

namespace forerun::workload {

// Returns `program` itself if there is nothing to lower.
std::shared_ptr<Program> lowered(const std::shared_ptr<Program>& program, std::unique_ptr<WhatIfs> changes);

}  // namespace forerun::workload
