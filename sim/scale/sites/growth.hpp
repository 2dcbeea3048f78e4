// Predicts a quantity beyond the sizes at which it was observed. A few points cannot single out one law, so
// the prediction averages all likely laws, each weighted by how well it explains the largest sizes.
#pragma once

#include <cstdint>
#include <vector>

namespace forerun::scale {

// What a quantity is, which decides its likely laws.
enum class Trend : std::uint8_t {
  calls,            // of all ranks together
  neighbour_calls,  // the same, where each rank has a bounded number of peers and does not get fewer calls
  bytes,            // of all ranks together
  compute,          // of all ranks together
  size,             // of one call
  rounds,
  degree,      // the neighbours in a mesh
  group_size,  // a row, a plane or all of a grid of ranks
  imbalance,
};

class Growth {
 public:
  struct Observation {
    double x;
    double y;
  };

  // Observations with the same x are averaged.
  Growth(const std::vector<Observation>& observations, Trend trend);

  // Passes through the observations.
  double at(double x) const;

  // Returns how much the laws disagree, as the standard deviation of the logarithm.
  double doubt(double x) const;

 private:
  struct Fit {
    double (*leading)(double);
    double (*second)(double);
    double share;  // of the leading term, at the largest observation
    double weight = 0;
  };

  double relative(const Fit& fit, double x) const;
  void add_fit(Fit fit, double max_share, std::size_t first, double noise);

  std::vector<double> points_;  // x and y in turn, in ascending order of x
  std::vector<Fit> fits_;
};

}  // namespace forerun::scale
