#include "workload/synthetic/cartesian_grid.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "ops/kinds.hpp"

namespace forerun::workload::synthetic {

CartesianGrid::CartesianGrid(const Section& step) : is_periodic_(step.get(periodic)) {
  if (step.has(grid)) {
    given_grid_ = step.get_list(grid);
    grid_place_ = step.find(grid)->where;
  }
  dimensions_ = step.has(grid) ? static_cast<int>(given_grid_.size()) : step.get(dims);
  if (dimensions_ == 0 || step.get_if_given(dims).value_or(dimensions_) != dimensions_) {
    step.fail(grid, "needs one extent for each dimension");
  }
}

const std::vector<int>& CartesianGrid::extents_for(int size) {
  auto& extents = extents_by_size_[size];
  if (!extents.empty()) return extents;
  extents = given_grid_.empty() ? balanced_grid(size, dimensions_) : given_grid_;
  if (const double cells = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
      cells != size) {
    throw Conflict(grid_place_, fmt::format("this grid has {} cells, for {} ranks", cells, size));
  }
  return extents;
}

void CartesianGrid::find_neighbours(const Communicator& members, Rank rank) {
  const auto& extents = extents_for(members.size());
  const int member = members.member_of(rank);
  neighbours_.resize(2 * extents.size());
  int stride = 1;
  int rest = member;
  for (auto axis = extents.size(); axis-- > 0; stride *= extents[axis]) {
    const int here = rest % extents[axis];
    rest /= extents[axis];
    for (std::size_t face = 2 * axis; const int there : {here + 1, here - 1}) {
      const bool is_outside = there < 0 || there == extents[axis];
      neighbours_[face++] = is_outside && !is_periodic_
                                ? no_peer
                                : members.rank_at(member + (wrap(there, extents[axis]) - here) * stride);
    }
  }
  latest_ = {&members, rank};
}

}  // namespace forerun::workload::synthetic
