// Matches the messages of a whole program, for export to a format in which a receive names its sender and its
// size.
#pragma once

#include <optional>

#include "ops/program.hpp"

namespace forerun::traces {

class MessageMatcher {
 public:
  struct Message {
    const Communicator* communicator;
    Rank from;
    int tag;
    Bytes bytes;
    int sequence = 0;  // the index among the messages from this sender; negative once matched
  };

  explicit MessageMatcher(Program& program);

  // Matches a receive by MPI's rules. A wildcard takes the senders round-robin.
  std::optional<Message> take(Rank rank, const op::Receive& receive);

 private:
  struct Inbox {
    std::vector<Message> messages;
    std::size_t taken = 0;  // the number of matched messages at the front
  };

  std::vector<Inbox> inboxes_;
};

}  // namespace forerun::traces
