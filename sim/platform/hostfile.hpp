// Host files as mpirun, smpirun and srun read them: "host", "host:4" or "host slots=4" on each line.
#pragma once

#include <filesystem>
#include <vector>

#include "platform/nodes.hpp"

namespace forerun::inline platform {

// The node of each rank. A list that is too short starts again from its top, as it does for the launchers.
// Where the platform does not name its hosts, a name stands for the node whose number it ends in.
std::vector<NodeIndex> read_hostfile(const std::filesystem::path& path, const Location& named_at,
                                     const Nodes& nodes, int ranks);

}  // namespace forerun::inline platform
