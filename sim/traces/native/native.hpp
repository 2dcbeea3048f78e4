// Reads and writes forerun's own trace format.
#pragma once

#include <filesystem>
#include <memory>
#include <ostream>

#include "ops/program.hpp"
#include "traces/read_options.hpp"

namespace forerun::traces {

bool is_native(const std::filesystem::path& path, std::string_view head);

// Returns whether a folder was written by the recorder. An empty folder counts too.
bool is_recording(const std::filesystem::path& folder);

std::unique_ptr<Program> read_native(const std::vector<std::filesystem::path>& files,
                                     const ReadOptions& options);

// `facts` are written instead of the program's own facts.
void write_native(Program& program, const ProgramFacts& facts, std::ostream& out);

// Writes a recording as one file, without the launcher's processes.
void pack_recording(const std::vector<std::filesystem::path>& files, std::ostream& out);

}  // namespace forerun::traces
