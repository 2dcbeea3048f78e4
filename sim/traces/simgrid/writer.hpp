// Writes a program as a SimGrid time-independent trace, for `smpirun -replay`.
#pragma once

#include <filesystem>

#include "ops/program.hpp"

namespace forerun::traces {

// `index` lists one file for each rank, in a folder beside it. Returns warnings about what the format cannot
// hold.
std::vector<std::string> write_simgrid_trace(Program& program, const std::filesystem::path& index);

}  // namespace forerun::traces
