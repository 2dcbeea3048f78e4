// Fits a traced value as a function of the rank count, process grid, loop iteration and problem size.
// Candidates are scored by leave-one-run-out cross-validation, and a more complex model must score clearly
// better than a simpler one.
#pragma once

#include "scale/description.hpp"
#include "scale/rules/evaluator.hpp"

namespace forerun::scale {

struct Sample {
  Point point;
  double value;
};

struct ScalingModel {
  std::string text;
  double error = 0;  // the relative error in cross-validation

  bool is_exact() const { return error < 1e-7; }
};

// `noise` is the relative error of a sample. Differences in error below it do not favour any model.
ScalingModel fit_scaling_model(std::vector<Sample> samples, const StepContext& context, double noise,
                               Evaluator& evaluator);

// Fits the number of iterations of a loop, with an integer model if one is exact. Between models that fit
// equally, a logarithm is preferred only if the distances to peers double in each iteration.
std::string fit_count(const std::vector<Sample>& samples, const StepContext& context,
                      bool peer_distance_doubles, Evaluator& evaluator);

}  // namespace forerun::scale
