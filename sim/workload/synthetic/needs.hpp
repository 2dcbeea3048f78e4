// The numbers of ranks that a workload can take.
#pragma once

#include "config/node.hpp"

namespace forerun::workload::synthetic {

// Throws a Conflict that names the first unmet need, and the nearest numbers that meet all. `params` may be
// null.
void require_needs(const Node& needs, const Node* params, int ranks);

}  // namespace forerun::workload::synthetic
