// Reads platforms that version 0.1.0 fitted, whose efficiencies could exceed 1.
#pragma once

#include "config/node.hpp"

namespace forerun::inline platform {

// Sets each fitted efficiency above 1 to 1, and scales the corresponding rate up by the same factor. The
// fitted `layer` has already been merged into `platform`.
void move_excess_efficiencies(Node& platform, const Node& layer);

}  // namespace forerun::inline platform
