// Basic statistics of a sample.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace forerun::inline core {

double mean(std::span<const double> values);

// Interpolates linearly between the two nearest values. `values` must not be empty.
double quantile(std::vector<double> values, double part);

// Returns the sample standard deviation, or 0 for fewer than two values.
double standard_deviation(std::span<const double> values);

// Returns the half-width of the 95% confidence interval of a mean of `samples` values, in standard errors.
double student_t_95(std::int64_t samples);

}  // namespace forerun::inline core
