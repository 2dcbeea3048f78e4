// Reads the MPI-IO hints of a recording.
#pragma once

#include <string_view>

#include "ops/files.hpp"

namespace forerun::traces::native {

// `text` has a line KEY=VALUE for each hint. Like MPI, these functions ignore what they do not understand,
// and the hints that `hints.recorded` takes only when a file is opened.
void read_hints(std::string_view text, bool is_opening, IoHints& hints);
void read_striping_hints(std::string_view text, FileSet& files);

}  // namespace forerun::traces::native
