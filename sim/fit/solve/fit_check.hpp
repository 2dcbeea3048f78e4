// Rejects a fit that cannot reproduce its own measurements.
#pragma once

#include "fit/solve/calibration.hpp"
#include "platform/platform.hpp"

namespace forerun::fit {

// Throws ProgramFailure, with the worst rows and the likely cause.
void require_plausible_fit(const Calibration& calibration);

}  // namespace forerun::fit
