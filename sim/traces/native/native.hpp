// forerun's own trace format.
#pragma once

#include <filesystem>
#include <memory>
#include <ostream>

#include "ops/program.hpp"

namespace forerun::traces {

bool is_native(const std::filesystem::path& path, std::string_view head);

// Whether a folder is one that the recorder has left, be it empty.
bool is_recording(const std::filesystem::path& folder);

std::unique_ptr<Program> read_native(const std::vector<std::filesystem::path>& files);

// `facts` stand in place of the program's own.
void write_native(Program& program, const ProgramFacts& facts, std::ostream& out);

// A recording as one file, with all that it holds but the launcher's processes.
void pack_recording(const std::vector<std::filesystem::path>& files, std::ostream& out);

}  // namespace forerun::traces
