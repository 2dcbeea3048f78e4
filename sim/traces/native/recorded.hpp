// Reads a recording: the calls of each process, with their times.
#pragma once

#include "ops/program.hpp"
#include "traces/native/archive.hpp"

namespace forerun::traces::native {

std::unique_ptr<Program> read_recorded(const Archive& archive);

}  // namespace forerun::traces::native
