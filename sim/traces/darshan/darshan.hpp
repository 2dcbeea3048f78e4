// Reads Darshan logs: the text output of darshan-parser and darshan-dxt-parser, or a binary log through those
// programs.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "ops/program.hpp"

namespace forerun::traces {

bool is_darshan(const std::filesystem::path& path, std::string_view head);

// The files must belong to one job. DXT's calls replay as recorded, and the calls that only the counters hold
// are reconstructed.
std::unique_ptr<Program> read_darshan(const std::vector<std::filesystem::path>& files);

}  // namespace forerun::traces
