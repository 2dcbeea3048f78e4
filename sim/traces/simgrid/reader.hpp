// Reads SimGrid's time-independent traces: files of "RANK ACTION ARGUMENTS" lines, or an index that lists
// such files.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "ops/program.hpp"

namespace forerun::traces {

bool is_simgrid_trace(const std::filesystem::path& path, std::string_view head);
std::unique_ptr<Program> read_simgrid_trace(const std::vector<std::filesystem::path>& files);

}  // namespace forerun::traces
