// Outlines a script for one rank, without running every iteration of its loops.
#pragma once

#include "ops/outline.hpp"
#include "workload/synthetic/script.hpp"

namespace forerun::workload::synthetic {

// The script must use neither `random` nor `last.*`. Returns false if the outline would be very long.
bool outline_script(const std::vector<Statement>& script, Context& context, Variables& variables, Rank rank,
                    Outline& outline);

}  // namespace forerun::workload::synthetic
