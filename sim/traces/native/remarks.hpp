// Writes the notes and warnings about what the prediction from a recording leaves out.
#pragma once

#include "ops/program.hpp"
#include "ops/recording_summary.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

void add_notes(const ProcessRankMap& cast, const RecordingSummary& totals, Seconds time, ProgramFacts& facts);

// Returns a warning if spinning OpenMP threads may have counted as compute, or else an empty string.
std::string on_spinning_threads(const ProcessRankMap& cast);

}  // namespace forerun::traces::native
