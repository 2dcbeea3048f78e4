// Says in which ways a run goes beyond what its platform's calibration measured.
#pragma once

#include "engine/job.hpp"

namespace forerun::analysis {

// Fills the result's `outside`, with a note for each. It does nothing on a platform without a calibration.
void mark_outside_calibration(Result& result, const Platform& platform, const std::deque<engine::Job>& jobs);

}  // namespace forerun::analysis
