// Reads OTF2 archives, as Score-P and EZTrace write them.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "ops/program.hpp"

namespace forerun::traces {

bool is_otf2(const std::filesystem::path& path, std::string_view head);
std::unique_ptr<Program> read_otf2(const std::vector<std::filesystem::path>& files);

}  // namespace forerun::traces
