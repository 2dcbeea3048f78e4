// A recording is a folder, in which each process writes a file of its own.
#pragma once

#include <string>

#include "core/launcher.hpp"

namespace forerun::traces::native {

// These environment variables switch the recorder on, and name the folder that its paths are relative to.
constexpr const char* folder_variable = "FORERUN_TRACE";
constexpr const char* base_variable = "FORERUN_TRACE_BASE";

// Open MPI forwards each variable with this prefix to other nodes.
constexpr const char* forwarded_prefix = "OMPI_";

constexpr std::string_view part_extension = ".part";

// Returns the prefix of a rank's file names. Ranks that are wrapped one by one use it to tell old files from
// new ones.
inline std::string part_prefix(Share rank) {
  return "rank-" + std::to_string(rank.index) + "-of-" + std::to_string(rank.count) + ".";
}

}  // namespace forerun::traces::native
