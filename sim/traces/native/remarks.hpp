// What a reader of a recording's prediction should know about what it leaves out.
#pragma once

#include "ops/recording_summary.hpp"
#include "traces/native/process_rank_map.hpp"
#include "ops/program.hpp"

namespace forerun::native {

void add_notes(const Cast& cast, const Recorded& totals, Seconds time, ProgramFacts& facts);

// A warning, or nothing.
std::string on_spinning_threads(const Cast& cast);

}  // namespace forerun::native
