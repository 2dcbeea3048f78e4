// Cuts a range of sizes into bands, each with one of several choices, by dynamic programming.
#pragma once

#include <map>
#include <vector>

namespace forerun::fit {

struct Bands {
  struct Band {
    double largest;  // of the sizes in it
    std::size_t choice;
  };

  std::vector<Band> bands;  // ascending
  double loss = 0;          // with the price of each band
};

// `losses` has for each size the loss of each choice. Choice 0 is free, and a band of any other costs
// `price`.
Bands best_bands(const std::map<double, std::vector<double>>& losses, double price);

}  // namespace forerun::fit
