// Reads platforms that version 0.1.0 fitted, whose efficiencies could exceed 1.
#pragma once

#include "config/node.hpp"

namespace forerun::inline platform {

// Moves the excess of each fitted efficiency above 1 into the rate that it multiplied. `platform` holds the
// fitted `layer` already.
void move_excess_efficiencies(Node& platform, const Node& layer);

}  // namespace forerun::inline platform
