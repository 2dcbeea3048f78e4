// Finds the receive of each send, by MPI's rules.
#pragma once

#include "scale/run.hpp"

namespace forerun::scale {

struct Posting {
  Place place;
  Rank peer;
  int context;  // of its communicator, or none where the trace has lost that
  int tag;
  std::string_view caller;  // empty where it is not known
};

// Gives each message its partner and its channel, if it has one. Both lists are in the
// order of the ranks, and then of their events.
void match(Run& run, const std::vector<Posting>& sends, const std::vector<Posting>& receives,
           Vocabulary& vocabulary);

// Tags that number jobs, ranks or steps make one channel.
void merge_counting_tags(Runs& runs, Vocabulary& vocabulary);

}  // namespace forerun::scale
