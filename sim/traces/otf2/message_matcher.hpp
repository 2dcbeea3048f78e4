// The messages of a whole program, for a format in which a receive names its sender and its size.
#pragma once

#include <optional>

#include "ops/program.hpp"

namespace forerun::traces {

class MessageMatcher {
 public:
  struct Letter {
    const Communicator* communicator;
    Rank from;
    int tag;
    Bytes bytes;
    int turn = 0;  // among those from its sender; below 0 once it is taken
  };

  explicit MessageMatcher(Program& program);

  // By MPI's rules. A wildcard takes the senders in turn.
  std::optional<Letter> take(Rank rank, const op::Receive& receive);

 private:
  struct Box {
    std::vector<Letter> letters;
    std::size_t taken = 0;  // from the front
  };

  std::vector<Box> boxes_;
};

}  // namespace forerun::traces
