// Reads host files in the formats of mpirun, smpirun and srun: "host", "host:4" or "host slots=4" on each
// line.
#pragma once

#include <filesystem>
#include <vector>

#include "platform/nodes.hpp"

namespace forerun::inline platform {

// Returns the node of each rank. A list with too few slots is repeated from the top, as the launchers do. If
// the platform does not name its hosts, the number at the end of a host name selects the node.
std::vector<NodeIndex> read_hostfile(const std::filesystem::path& path, const Location& named_at,
                                     const Nodes& nodes, int ranks);

}  // namespace forerun::inline platform
