// An amount over all ranks and rounds: a law for its mean, and how the ranks differ from that.
#pragma once

#include "scale/scaling_model.hpp"

namespace forerun::scale {

enum class Spread : std::uint8_t {
  ignored,  // as in a collective, whose members must agree
  kept,
  measured,  // kept, and the mean of a run is noisy too
};

struct Amount {
  std::string text;
  double jitter = 0;  // the relative standard deviation that the text leaves

  // With the jitter as a factor, for a step that has no key for it.
  std::string jittered() const;
};

Amount fit_amount(const std::vector<Sample>& samples, const Setting& setting, Spread spread, Terms& terms);

}  // namespace forerun::scale
