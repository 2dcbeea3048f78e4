// Reads GOAL schedules, in the syntax of LogGOPSim's txt2bin.
#pragma once

#include <filesystem>
#include <memory>

#include "ops/program.hpp"

namespace forerun::traces {

bool is_goal(const std::filesystem::path& path, std::string_view head);

std::unique_ptr<Program> read_goal(const std::vector<std::filesystem::path>& files);

}  // namespace forerun::traces
