// The parameters that a fit may change. A model joins the fit by adding its own to the table in unknowns.cpp.
#pragma once

#include "engine/simulate.hpp"
#include "fit/solve/calibration.hpp"
#include "fit/solve/least_squares.hpp"

namespace forerun::fit {

struct FreeParameter {
  std::string path;  // without "platform."
  Dimension dimension;
  double value;
  bool (*may_move)(const Measurement& row);
  double most = 1e30;
  bool is_flag = false;           // a threshold of 0 or 1
  bool is_optional = false;       // a mechanism that stays off unless the rows call for it
  bool moves_the_rest = false;    // a flag whose two values need a fit each
  bool is_for_each_rank = false;  // a threshold of the size over the ranks

  // As input: for people, or without loss.
  std::string text(bool is_rounded) const;
};

struct FreeParameters {
  std::vector<FreeParameter> smooth;      // above 0
  std::vector<FreeParameter> thresholds;  // sizes at which the behaviour jumps
};

// With values to start from, mostly the platform's own.
FreeParameters unknowns_of(const Scenario& scenario, const Measurements& rows);

// In the logarithms of the values.
LeastSquares problem_of(const std::vector<FreeParameter>& smooth,
                        decltype(LeastSquares::residuals) residuals);

// `error` is that of its logarithm.
Calibration::Value value_of(const FreeParameter& unknown, double error);

}  // namespace forerun::fit
