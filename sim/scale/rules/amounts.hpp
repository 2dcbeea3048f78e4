// Fits a quantity, such as a message size, over all ranks and iterations: a scaling model for its mean, and
// terms for how the ranks differ from the mean.
#pragma once

#include "scale/rules/scaling_model.hpp"

namespace forerun::scale {

enum class RankSpread : std::uint8_t {
  ignored,  // all ranks get the mean, as the members of a collective must
  kept,
  measured,  // like `kept`, and the mean of each run is noisy too
};

struct FittedQuantity {
  std::string text;
  double jitter = 0;  // the relative standard deviation that `text` does not explain

  // Returns `text` with the jitter as a random factor, for a step that has no `jitter` key.
  std::string jittered() const;
};

FittedQuantity fit_quantity(const std::vector<Sample>& samples, const StepContext& context, RankSpread spread,
                            Evaluator& evaluator);

}  // namespace forerun::scale
