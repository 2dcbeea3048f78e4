// Arithmetic on rings, grids and tables.
#pragma once

#include <concepts>
#include <span>
#include <vector>

namespace forerun::inline core {

template <std::integral T>
constexpr T divide_up(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}

// Returns the remainder in [0, size), also for a negative value.
template <std::integral T>
constexpr T wrap(T value, T size) {
  if (value >= -size && value < size) return value < 0 ? value + size : value;  // This avoids a division.
  const T rest = value % size;
  return rest < 0 ? rest + size : rest;
}

// Returns extents whose product is `count`, as even as possible and largest first, like MPI_Dims_create.
std::vector<int> balanced_grid(int count, int dimensions);

bool is_square(int count);

// `points` has x and y in turn, in ascending order of x. Two points are joined by a power law, or by a
// straight line if a coordinate is not positive. The first and the last piece go on outwards, but not below
// 0.
double interpolate(double x, std::span<const double> points);

}  // namespace forerun::inline core
