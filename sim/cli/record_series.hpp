// Records one command on several numbers of ranks, for trace learn.
#pragma once

#include "cli/commands.hpp"

namespace forerun::cli {

// Writes each trace into the folder under its number of ranks, and the command's output beside it.
void record_series(const RecordingSeries& series, const OutputFile& folder);

// Prints a line of progress.
void show_stage(const std::string& stage);

}  // namespace forerun::cli
