// The plan of a symmetric algorithm, boiled down to a number of stages that does not grow with its members.
#pragma once

#include <vector>

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

// Rounds that are alike, with a sample of one of them.
struct Stage {
  int rounds = 1;
  int messages = 0;        // of each member in each round
  Bytes bytes;             // of each message
  std::vector<int> peers;  // some of those that member 0 sends to
};

// The peer that is to `member` what `first_ones` is to member 0.
inline int peer_of(Symmetry symmetry, int size, int member, int first_ones) {
  if (symmetry == Symmetry::exclusive_or) return member ^ first_ones;
  const bool goes_back = symmetry == Symmetry::mirror && member % 2 == 1;
  const int peer = member + (goes_back ? size - first_ones : first_ones);
  return peer < size ? peer : peer - size;
}

// `plan` is member 0's. `size_of` is asked once for each step that is no wait.
std::vector<Stage> stages_of(Plan plan, const std::function<Bytes(const Step&)>& size_of);

}  // namespace forerun::model::collective
