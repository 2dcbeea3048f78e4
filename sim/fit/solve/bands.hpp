// Divides a range of sizes into bands, each with one of several choices, by dynamic programming.
#pragma once

#include <map>
#include <vector>

namespace forerun::fit {

struct Bands {
  struct Band {
    double largest;  // the largest size in the band
    std::size_t choice;
  };

  std::vector<Band> bands;  // ascending
  double loss = 0;          // including the penalty of each band
};

// `losses` maps each size to the loss of each choice. Choice 0 is free, and a band with any other choice
// costs `penalty`.
Bands best_bands(const std::map<double, std::vector<double>>& losses, double penalty);

}  // namespace forerun::fit
