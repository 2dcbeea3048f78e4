// Lists what a prediction assumes, and weighs each assumption by the part of the time that rests on it.
#pragma once

#include "engine/job.hpp"

namespace forerun::analysis {

// The result has its breakdown and its limits.
void add_assumptions(Result& result, const Platform& platform, const engine::Machine& machine,
                     const std::deque<engine::Job>& jobs);

// Drops repeats, and puts the heaviest note first.
void order_notes(Result& result);

}  // namespace forerun::analysis
