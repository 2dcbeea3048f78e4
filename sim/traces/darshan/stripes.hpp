// Reads the stripes of a log's files from its Lustre records.
#pragma once

#include "traces/darshan/log.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::darshan {

// Adds the files that have stripes to the recording, with one set for each layout.
void add_striped_files(const Log& log, Recording& recording);

// Returns a note if one target served its files far more slowly than the others, and otherwise an empty text.
std::string note_on_slow_target(const Log& log);

}  // namespace forerun::traces::darshan
