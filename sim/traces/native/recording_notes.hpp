// Writes the notes and warnings about what the prediction from a recording leaves out.
#pragma once

#include "ops/program.hpp"
#include "ops/recording_summary.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

void add_recording_notes(const ProcessRankMap& rank_map, const RecordingSummary& totals, Seconds wall_time,
                         ProgramFacts& facts);

// Returns a warning if spinning OpenMP threads may have counted as compute, or else an empty string.
std::string spinning_threads_warning(const ProcessRankMap& rank_map);

}  // namespace forerun::traces::native
