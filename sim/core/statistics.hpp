#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace forerun::inline core {

double mean(std::span<const double> values);

// Interpolated between the two nearest values, of which there must be some.
double quantile(std::vector<double> values, double part);

// Of a sample; 0 for fewer than two values.
double standard_deviation(std::span<const double> values);

// The standard errors to either side of a mean of `samples` values that hold the truth 95 times in 100.
double confidence_factor(std::int64_t samples);

}  // namespace forerun::inline core
