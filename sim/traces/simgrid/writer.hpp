// Writes a program as a SimGrid time-independent trace, which smpirun -replay takes.
#pragma once

#include <filesystem>

#include "ops/program.hpp"

namespace forerun::traces {

// `index` lists one file for each rank, in a folder beside it. Returns what the format could not hold.
std::vector<std::string> write_simgrid_trace(Program& program, const std::filesystem::path& index);

}  // namespace forerun::traces
