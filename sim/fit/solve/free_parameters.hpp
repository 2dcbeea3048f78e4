// Collects the free parameters of all models, and converts them for the least-squares solver.
#pragma once

#include "engine/simulate.hpp"
#include "fit/solve/calibration.hpp"
#include "fit/solve/least_squares.hpp"
#include "model/free_parameters.hpp"

namespace forerun::fit {

using model::FreeParameter;
using model::FreeParameters;

// The values to start from are mostly the platform's own.
FreeParameters free_parameters_of(const Scenario& scenario, const Measurements& rows);

// The problem is stated in the logarithms of the values.
LeastSquares make_least_squares_problem(const std::vector<FreeParameter>& smooth,
                                        decltype(LeastSquares::residuals) residuals);

// `error` is the standard error of the value's logarithm.
Calibration::Value make_fitted_value(const FreeParameter& parameter, double error);

}  // namespace forerun::fit
