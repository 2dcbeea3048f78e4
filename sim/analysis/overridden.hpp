// Warns of settings that a user changed, and that another key overrides for all or part of this run.
#pragma once

#include "engine/job.hpp"

namespace forerun::analysis {

// The result must have its breakdown and its bottlenecks.
void warn_of_overridden_settings(Result& result, const Platform& platform,
                                 const std::deque<engine::Job>& jobs);

}  // namespace forerun::analysis
