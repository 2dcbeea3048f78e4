#include "fit/solve/bands.hpp"

#include <algorithm>

namespace forerun::fit {

Bands best_bands(const std::map<double, std::vector<double>>& losses, double penalty) {
  Bands best;
  std::vector<Bands> ending_in;  // for each choice, the best division so far whose last band has that choice
  for (const auto& [size, by_choice] : losses) {
    ending_in.resize(by_choice.size());
    for (std::size_t choice = 0; choice < by_choice.size(); ++choice) {
      auto& own = ending_in[choice];
      if (const double anew = best.loss + (choice == 0 ? 0 : penalty); own.bands.empty() || anew < own.loss) {
        own = {best.bands, anew};
        own.bands.push_back({size, choice});
      }
      own.bands.back().largest = size;
      own.loss += by_choice[choice];
    }
    best = *std::ranges::min_element(ending_in, {}, &Bands::loss);
  }
  return best;
}

}  // namespace forerun::fit
