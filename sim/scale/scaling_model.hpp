// Laws in the number of ranks, the grid, the round of a loop and the problem's size. Each candidate is fitted
// without one run and scored on that run, in turn, and a longer law must score clearly better than a shorter.
#pragma once

#include "scale/terms.hpp"

namespace forerun::scale {

struct Sample {
  Point point;
  double value;
};

struct Law {
  std::string text;
  double error = 0;  // relative, in cross-validation

  bool is_exact() const { return error < 1e-7; }
};

// `noise` is the relative error of a sample, below which no law is better than another.
Law fit_law(std::vector<Sample> samples, const Setting& setting, double noise, Terms& terms);

// For the rounds of a loop: a law in whole numbers, if one is exact.
// Between laws that fit alike, a logarithm is likelier only where distances double.
std::string fit_count(const std::vector<Sample>& samples, const Setting& setting, bool doubles, Terms& terms);

// Short, and exact for a whole number.
std::string number_text(double value);

}  // namespace forerun::scale
