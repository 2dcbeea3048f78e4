// Matches each send with its receive, by MPI's rules.
#pragma once

#include "scale/run.hpp"

namespace forerun::scale {

struct PostedMessage {
  EventRef place;
  Rank peer;
  int context;  // the communicator's id, or `none` if the trace lacks it
  int tag;
  std::string_view caller;  // empty if unknown
};

// Sets the partner and the channel of each message that has a match. Both lists are sorted by rank, and then
// by event.
void match(Run& run, const std::vector<PostedMessage>& sends, const std::vector<PostedMessage>& receives,
           SymbolTable& symbols);

// Merges the channels whose tags only number jobs, ranks or steps.
void merge_counting_tags(Runs& runs, SymbolTable& symbols);

}  // namespace forerun::scale
