// Estimates the scores of designs that have not run from those that have, using a Gaussian process with a
// Matérn 5/2 kernel and one length scale per axis (Rasmussen and Williams, 2006). Designs are picked by
// expected improvement (Jones, Schonlau and Welch, 1998).
#pragma once

#include <cstddef>
#include <vector>

namespace forerun::study {

using Steps = std::vector<std::size_t>;

struct Sample {
  Steps steps;
  double merit;
};

class Surrogate {
 public:
  struct Extent {
    std::size_t steps;
    bool is_ordered;
  };

  explicit Surrogate(std::vector<Extent> axes);

  // Returns the indices of the `count` most promising candidates. Each pick assumes that the earlier picks
  // have run.
  std::vector<std::size_t> pick(const std::vector<Sample>& samples, double to_beat,
                                const std::vector<Steps>& candidates, std::size_t count);

 private:
  class Fit;

  double correlation(const Steps& a, const Steps& b) const;
  void tune(const std::vector<Sample>& samples);

  std::vector<Extent> axes_;
  std::vector<double> scales_;  // the length scale of each axis, followed by the noise
};

}  // namespace forerun::study
