// A leader hands out jobs to whichever follower asks next, and tells each to stop once none is left. They
// talk on a communicator of their own. A request's tag is the round, so that a follower that is already in
// the next one waits its turn; a reply's is one more than the job, or 0 to stop.
#pragma once

#include "workload/synthetic/script.hpp"

namespace forerun::workload::synthetic {

// `body` is what a follower does with a job. It is compiled as if inside one more loop than `loops_around`.
std::vector<Statement> compile_queue(const Section& queue, std::vector<Statement> body, int loops_around,
                                     Context& context, Variables& variables);

extern const Schema queue_schema;

}  // namespace forerun::workload::synthetic
