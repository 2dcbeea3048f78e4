// Defines the work queue. A leader hands out jobs to whichever follower asks next, and tells each follower to
// stop once no job is left. The ranks use a separate communicator. The tag of a request counts the passes
// through the queue, so that a follower that is already in the next pass waits for the leader. The tag of a
// reply is the job number plus 1, or 0 to stop.
#pragma once

#include "workload/synthetic/script.hpp"

namespace forerun::workload::synthetic {

// `body` is what a follower does with a job. It is compiled as if inside one more loop than `loops_around`.
std::vector<Statement> compile_queue(const Section& queue, std::vector<Statement> body, int enclosing_loops,
                                     Context& context, Variables& variables);

extern const Schema queue_schema;

}  // namespace forerun::workload::synthetic
