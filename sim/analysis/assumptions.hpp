// Lists what a prediction assumes, and weighs each assumption by the part of the time that rests on it.
#pragma once

#include "engine/job.hpp"

namespace forerun {

// The result has its breakdown and its limits.
void add_assumptions(Result& result, const Platform& platform, const Machine& machine,
                     const std::deque<Tenant>& tenants);

// Drops repeats, and puts the heaviest note first.
void order_notes(Result& result);

}  // namespace forerun
