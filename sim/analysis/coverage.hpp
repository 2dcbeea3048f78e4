// Finds the ways in which a run goes beyond the measurements of its platform's calibration.
#pragma once

#include "engine/job.hpp"

namespace forerun::analysis {

// Fills the result's `outside`, and adds a note for each entry. It does nothing on a platform without a
// calibration.
void mark_outside_calibration(Result& result, const Platform& platform, const std::deque<engine::Job>& jobs);

}  // namespace forerun::analysis
