#include "fit/solve/free_parameters.hpp"

#include <cmath>

#include "model/model.hpp"
#include "model/table.hpp"

namespace forerun::fit {

FreeParameters free_parameters_of(const Scenario& scenario, const Measurements& rows) {
  const Platform platform(scenario.platform, scenario.overrides);
  FreeParameters parameters;
  for (const auto* type : model::model_types()) {
    if (type->add_free_parameters != nullptr) type->add_free_parameters(parameters, platform, rows);
  }
  return parameters;
}

LeastSquares make_least_squares_problem(const std::vector<FreeParameter>& smooth,
                                        decltype(LeastSquares::residuals) residuals) {
  LeastSquares problem{.residuals = std::move(residuals), .prior_width = 1};
  for (const auto& parameter : smooth) {
    problem.prior.push_back(std::log(parameter.value));
    problem.upper_bounds.push_back(std::log(parameter.upper_bound));
  }
  return problem;
}

Calibration::Value make_fitted_value(const FreeParameter& parameter, double error) {
  return {parameter.path, parameter.text(true), std::expm1(error), "", error < max_determined_uncertainty};
}

}  // namespace forerun::fit
