// Reads tables of requests for GPU memory, one file for each rank, with the columns action, id and bytes.
#pragma once

#include <filesystem>
#include <memory>

#include "ops/program.hpp"

namespace forerun::traces {

bool is_allocation_table(const std::filesystem::path& path, std::string_view first_bytes);

std::unique_ptr<Program> read_allocation_table(const std::vector<std::filesystem::path>& files);

}  // namespace forerun::traces
