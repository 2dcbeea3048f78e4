#include "fit/solve/bands.hpp"

#include <algorithm>

namespace forerun::fit {

Bands best_bands(const std::map<double, std::vector<double>>& losses, double penalty) {
  Bands best;
  std::vector<Bands> ending_in;  // for each choice, the best division so far whose last band has that choice
  for (const auto& [size, by_choice] : losses) {
    ending_in.resize(by_choice.size());
    for (std::size_t choice = 0; choice < by_choice.size(); ++choice) {
      auto& division = ending_in[choice];
      if (const double new_band_loss = best.loss + (choice == 0 ? 0 : penalty);
          division.bands.empty() || new_band_loss < division.loss) {
        division = {best.bands, new_band_loss};
        division.bands.push_back({size, choice});
      }
      division.bands.back().largest = size;
      division.loss += by_choice[choice];
    }
    best = *std::ranges::min_element(ending_in, {}, &Bands::loss);
  }
  return best;
}

}  // namespace forerun::fit
