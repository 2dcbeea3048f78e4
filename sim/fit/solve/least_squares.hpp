// Levenberg and Marquardt's method, for residuals that are costly and have no derivatives. Large residuals
// count by Huber's loss, so that a few points that the model cannot explain do not decide the rest.
#pragma once

#include <functional>
#include <vector>

namespace forerun::fit {

struct LeastSquares {
  using Vector = std::vector<double>;

  // The residuals at `x`. `varied` is the one coordinate that differs from the latest accepted point, or -1.
  std::function<Vector(const Vector& x, int varied)> residuals;

  // What is believed without data, and its standard deviation. It keeps what the data leaves open in its
  // place.
  Vector prior;
  double prior_width = 1;
  Vector upper_bounds;

  struct Solution {
    Vector x;
    Vector residuals;
    Vector errors;  // standard deviations
    bool has_converged = false;
  };

  Solution solve(Vector start) const;

  // The loss, with that of straying from the prior.
  double cost(const Vector& x, const Vector& at_x) const;
};

// Half the sum of squares, as far as Huber's loss is that.
double loss_of(const std::vector<double>& residuals);

}  // namespace forerun::fit
