// A recording is a folder, in which each process writes a file of its own.
#pragma once

#include <string>

#include "core/launcher.hpp"

namespace forerun::traces::native {

// The environment that switches the recorder on, and the folder that its paths are relative to.
constexpr const char* folder_variable = "FORERUN_TRACE";
constexpr const char* base_variable = "FORERUN_TRACE_BASE";

// Open MPI passes on to other nodes each variable that starts so.
constexpr const char* forwarded_prefix = "OMPI_";

constexpr std::string_view part_extension = ".part";

// How the names of a rank's files start. Ranks that are wrapped one by one tell old files from new by it.
inline std::string part_prefix(Share rank) {
  return "rank-" + std::to_string(rank.index) + "-of-" + std::to_string(rank.count) + ".";
}

}  // namespace forerun::traces::native
