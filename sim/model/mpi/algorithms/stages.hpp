// Condenses the plan of a symmetric algorithm into a number of stages that does not grow with the number of
// members.
#pragma once

#include <vector>

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

// Several equivalent rounds, with a sample of the messages of one round.
struct Stage {
  int rounds = 1;
  int messages = 0;        // per member and round
  Bytes bytes;             // per message
  std::vector<int> peers;  // a sample of the members that member 0 sends to
};

// Returns the peer of `member` that corresponds to member 0's peer `peer_of_first`.
inline int peer_of(Symmetry symmetry, int size, int member, int peer_of_first) {
  if (symmetry == Symmetry::exclusive_or) return member ^ peer_of_first;
  const bool goes_back = symmetry == Symmetry::mirror && member % 2 == 1;
  const int peer = member + (goes_back ? size - peer_of_first : peer_of_first);
  return peer < size ? peer : peer - size;
}

// `plan` is the plan of member 0. `size_of` is called once for each step that is not a wait.
std::vector<Stage> stages_of(Plan plan, const std::function<Bytes(const Step&)>& size_of);

}  // namespace forerun::model::collective
