// Describes how a program arranges its ranks in a grid, at any number of ranks. The last axis varies fastest.
#pragma once

#include "scale/run.hpp"

namespace forerun::scale {

constexpr int max_axes = 4;
using Coordinates = std::array<int, max_axes>;

// The extents of a grid at one number of ranks.
struct Shape {
  int axes = 1;
  Coordinates extents{};

  static Shape line(int size) { return {1, {size}}; }
  Coordinates coordinates_of(int member) const;
  int member_at(const Coordinates& place) const;
};

struct Grid {
  // For each axis, the index of its extent among the balanced extents, largest first.
  std::vector<int> order{0};
  // If positive, the fixed extent of the axis whose `order` is 0; the other axis takes the rest.
  int width = 0;

  int axes() const { return static_cast<int>(order.size()); }
  Shape at(int ranks) const;

  // These return expressions. With `is_named`, the expressions use the params that `definitions` returns.
  std::string extent(int axis, bool is_named = true) const;
  std::string stride(int axis, bool is_named = true) const;  // empty for the last axis
  std::string coordinate(int axis, bool is_named = true) const;
  KeyValues definitions() const;

  std::string description() const;
};

// Returns the grids that fit every run, the simplest first. The simplest is a line.
std::vector<Grid> possible_grids(const Runs& runs);

// Returns the grid on which messages travel the shortest distances and communicators lie along the axes,
// together with a line. The likelier of the two comes first.
std::vector<Grid> likely_grids(const Runs& runs, const SymbolTable& symbols);

}  // namespace forerun::scale
