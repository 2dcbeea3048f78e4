// What a fit's own errors say of those to come: the `calibration` section of the platform that it writes.
#pragma once

#include "fit/validate/validation.hpp"
#include "platform/calibrated.hpp"
#include "platform/platform.hpp"

namespace forerun::fit {

// `freedoms` counts what was chosen to suit the rows. What `base` was measured on still counts as measured.
Node calibration_section(std::span<const Comparison> rows, std::size_t freedoms, const Platform& base);

// Widens the range of the kind of operation that the row measures.
void add_measured(std::map<std::string, MeasuredRange>& ranges, const Measurement& row);

}  // namespace forerun::fit
