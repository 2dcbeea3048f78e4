// The output of `trace show`.
#pragma once

#include <optional>
#include <ostream>

#include "analysis/operation_counts.hpp"

namespace forerun::report {

std::string to_text(const std::string& name, const ProgramFacts& facts,
                    const analysis::OperationCounts& counts);
std::string to_json(const std::string& name, const ProgramFacts& facts,
                    const analysis::OperationCounts& counts);

// Prints one line per record of the native format, for all ranks or for the rank `only_rank`.
void dump(Program& program, const ProgramFacts& facts, std::optional<Rank> only_rank, std::ostream& out);

}  // namespace forerun::report
