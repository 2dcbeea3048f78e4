// Estimates future prediction errors from the residuals of a fit, for the fitted platform's `calibration`
// section.
#pragma once

#include "fit/validate/validation.hpp"
#include "platform/calibrated.hpp"
#include "platform/platform.hpp"

namespace forerun::fit {

// `degrees_of_freedom` counts the values that were fitted to the rows. The measured ranges of `base` are
// kept.
Node calibration_section(std::span<const Comparison> rows, std::size_t degrees_of_freedom,
                         const Platform& base);

// Widens the range of the kind of operation that the row measures.
void add_measured(std::map<std::string, MeasuredRange>& ranges, const Measurement& row);

}  // namespace forerun::fit
