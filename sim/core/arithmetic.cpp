#include "core/arithmetic.hpp"

#include <algorithm>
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

}  // namespace forerun::inline core
