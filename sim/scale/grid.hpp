// How a program lays its ranks out, at any number of them. The last axis varies fastest.
#pragma once

#include "scale/run.hpp"

namespace forerun::scale {

constexpr int most_axes = 4;
using Coordinates = std::array<int, most_axes>;

// A grid at one size.
struct Shape {
  int axes = 1;
  Coordinates extents{};

  static Shape line(int size) { return {1, {size}}; }
  Coordinates place_of(int member) const;
  int member_at(const Coordinates& place) const;
};

struct Grid {
  std::vector<int> order{0};  // for each axis, its place among the most even extents, of which 0 is largest
  int width = 0;              // or else the first in that order has this extent, and the other the rest

  int axes() const { return static_cast<int>(order.size()); }
  Shape at(int ranks) const;

  // As expressions. Where the grid is named, they use the params of `definitions`.
  std::string extent(int axis, bool is_named = true) const;
  std::string stride(int axis, bool is_named = true) const;  // empty for the last
  std::string coordinate(int axis, bool is_named = true) const;
  Keys definitions() const;

  std::string description() const;
};

// All that every run can take, the simplest first. That is a line.
std::vector<Grid> possible_grids(const Runs& runs);

// The one on which messages make the shortest steps, and communicators lie along the axes. A line comes
// before or after it, by which of the two is likelier.
std::vector<Grid> likely_grids(const Runs& runs, const Vocabulary& vocabulary);

}  // namespace forerun::scale
