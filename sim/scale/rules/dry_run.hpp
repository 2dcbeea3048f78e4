// Runs a model without simulated time, to find out whether it terminates. Every send waits for its receive,
// so a model that passes here passes under any MPI library.
#pragma once

#include <set>

#include "config/node.hpp"

namespace forerun::scale {

// Both sets hold line numbers of the model.
struct DryRun {
  std::set<int> waiting_sends;  // sends that had to return before their receive was posted
  std::set<int> failures;       // messages and collectives that found no partner
  std::int64_t operations = 0;
};

DryRun dry_run(Node model, int ranks);

}  // namespace forerun::scale
