// What a reader of a recording's prediction should know about what it leaves out.
#pragma once

#include "ops/program.hpp"
#include "ops/recording_summary.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

void add_notes(const ProcessRankMap& cast, const RecordingSummary& totals, Seconds time, ProgramFacts& facts);

// A warning, or nothing.
std::string on_spinning_threads(const ProcessRankMap& cast);

}  // namespace forerun::traces::native
