// Checks a workload's `needs`, which are its constraints on the number of ranks.
#pragma once

#include "config/node.hpp"

namespace forerun::workload::synthetic {

// Throws a Conflict that names the first unmet constraint, and the nearest rank counts that meet all
// constraints. `params` may be null.
void require_rank_constraints(const Node& needs, const Node* params, int ranks);

}  // namespace forerun::workload::synthetic
