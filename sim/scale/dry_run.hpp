// Runs a model without a clock, to see whether it would end. Every send waits for its receive, so what passes
// here passes under any MPI library.
#pragma once

#include <set>

#include "config/node.hpp"

namespace forerun::scale {

// Both hold lines of the model.
struct DryRun {
  std::set<int> waiting_sends;  // that had to return before their receive
  std::set<int> failures;       // whose messages or collectives find no partner
  std::int64_t operations = 0;
};

DryRun rehearse(Node model, int ranks);

}  // namespace forerun::scale
