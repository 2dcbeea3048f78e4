// Reads PyTorch profiles: one file for each rank, or a folder of such files.
#pragma once

#include <filesystem>
#include <memory>

#include "ops/program.hpp"
#include "traces/read_options.hpp"

namespace forerun::traces {

bool is_kineto(const std::filesystem::path& path, std::string_view head);

std::unique_ptr<Program> read_kineto(const std::vector<std::filesystem::path>& files,
                                     const ReadOptions& options);

}  // namespace forerun::traces
