// Reads a recording: the calls of each process, with their times.
#pragma once

#include "traces/native/archive.hpp"
#include "ops/program.hpp"

namespace forerun::native {

std::unique_ptr<Program> read_recorded(const Archive& archive);

}  // namespace forerun::native
