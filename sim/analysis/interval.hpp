// How sure a prediction is: from the platform's calibration, and from what is not known of recorded compute.
#pragma once

#include <deque>

#include "engine/job.hpp"

namespace forerun::analysis {

// Needs the result's time, breakdown and bounds on compute. Adds notes too.
void add_interval(Result& result, const Platform& platform, const std::deque<engine::Job>& jobs);

}  // namespace forerun::analysis
