// Darshan's logs: the text of darshan-parser and of darshan-dxt-parser, or a binary log through those
// programs.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "ops/program.hpp"

namespace forerun::traces {

bool is_darshan(const std::filesystem::path& path, std::string_view head);

// Of one job. DXT's calls replay as they are, and whatever the counters hold beyond them is reconstructed.
std::unique_ptr<Program> read_darshan(const std::vector<std::filesystem::path>& files);

}  // namespace forerun::traces
