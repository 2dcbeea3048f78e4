// The grid of ranks that a step describes, as MPI_Cart_create makes it.
#pragma once

#include <map>

#include "config/section.hpp"
#include "ops/communicator.hpp"

namespace forerun::workload::synthetic {

class CartesianGrid {
 public:
  static constexpr Parameter<int> dims{"dims", no_default,
                                       "Number of dimensions of a balanced grid, as MPI_Dims_create makes it",
                                       Range{1, 8}};
  static constexpr Parameter<int> grid{
      "grid", no_default, "Extents of the grid, instead of dims; the last dimension varies fastest",
      Range{1, max_ranks}};
  static constexpr Parameter<bool> periodic{"periodic", "true", "Whether the grid wraps around"};

  explicit CartesianGrid(const Section& step);

  int dimensions() const { return dimensions_; }

  // Each dimension has two faces, the upper one first. Returns no_peer at the edge of a grid that does not
  // wrap.
  Rank neighbour(const Communicator& members, Rank rank, int face) {
    if (latest_ != std::pair(&members, rank)) find_neighbours(members, rank);
    return neighbours_[face];
  }

 private:
  const std::vector<int>& extents_for(int size);
  void find_neighbours(const Communicator& members, Rank rank);

  bool is_periodic_;
  int dimensions_ = 0;
  std::vector<int> given_grid_;
  Location grid_place_;
  std::map<int, std::vector<int>> extents_by_size_;
  std::pair<const Communicator*, Rank> latest_;
  std::vector<Rank> neighbours_;  // of the latest rank, by face
};

}  // namespace forerun::workload::synthetic
