// Reads the collective lines of a SimGrid trace.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "traces/simgrid/line.hpp"

namespace forerun::traces {

struct SimgridCollective {
  op::Collective call;  // without its communicator and request
  Flops flops;          // computed after the call
};

// Returns nothing if `action` is not a collective. `ranks` is called only for a line that has a count for
// each rank. `blocks` is the storage for the call's span.
std::optional<SimgridCollective> read_simgrid_collective(std::string_view action, const SimgridLine& line,
                                                         const std::function<int()>& ranks,
                                                         std::vector<Bytes>& blocks);

}  // namespace forerun::traces
