// Reads a recording: the calls of each process, with their times.
#pragma once

#include "ops/program.hpp"
#include "traces/native/archive.hpp"
#include "traces/read_options.hpp"

namespace forerun::traces::native {

std::unique_ptr<Program> read_recorded(const Archive& archive, const ReadOptions& options);

}  // namespace forerun::traces::native
