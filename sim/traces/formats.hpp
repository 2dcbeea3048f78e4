// Detects the format of a trace from its content, and calls the reader for that format.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "ops/program.hpp"
#include "traces/read_options.hpp"

namespace forerun::traces {

bool is_trace(const std::filesystem::path& path, const Location& named_at);

std::unique_ptr<Program> read_trace(const std::vector<std::filesystem::path>& files, const Location& named_at,
                                    const ReadOptions& options = {});

}  // namespace forerun::traces
