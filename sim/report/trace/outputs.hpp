// What `trace show` prints.
#pragma once

#include <optional>
#include <ostream>

#include "analysis/operation_counts.hpp"

namespace forerun::report {

std::string to_text(const std::string& name, const ProgramFacts& facts,
                    const analysis::OperationCounts& census);
std::string to_json(const std::string& name, const ProgramFacts& facts,
                    const analysis::OperationCounts& census);

// One line for each record of the native format, of all ranks or of one.
void dump(Program& program, const ProgramFacts& facts, std::optional<Rank> only, std::ostream& out);

}  // namespace forerun::report
