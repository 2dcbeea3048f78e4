#include "core/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace forerun::inline core {

std::vector<int> balanced_grid(int count, int dimensions) {
  if (dimensions == 1) return {count};
  // Finds the smallest first extent that is at least as large as all the others. `count` itself always
  // qualifies.
  for (int first = std::max(1, static_cast<int>(std::pow(count, 1.0 / dimensions)));; ++first) {
    if (count % first != 0) continue;
    auto extents = balanced_grid(count / first, dimensions - 1);
    if (extents.front() > first) continue;
    extents.insert(extents.begin(), first);
    return extents;
  }
}

bool is_square(int count) {
  return std::fmod(std::sqrt(count), 1) == 0;
}

double interpolate(double x, std::span<const double> points) {
  if (points.size() == 2) return points[1];
  while (points.size() > 4 && x >= points[2]) points = points.subspan(2);
  const auto [x0, y0, x1, y1] = std::array{points[0], points[1], points[2], points[3]};
  if (x == x1) return y1;
  if (std::min({x, x0, y0, y1}) <= 0) return std::max(0.0, std::lerp(y0, y1, (x - x0) / (x1 - x0)));
  return y0 * std::pow(y1 / y0, std::log(x / x0) / std::log(x1 / x0));
}

}  // namespace forerun::inline core
