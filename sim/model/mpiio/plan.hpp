// What an MPI-IO library decides for one collective call: who aggregates, and what they move in each round.
#pragma once

#include "model/mpiio/owners.hpp"

namespace forerun::model {

// What one aggregator does in some consecutive rounds.
struct Work {
  const Owners* owners;  // the ranks whose data it moves
  Window first;          // its first window that is not empty
  double windows = 0;    // those that are not empty
  double calls = 0;
  Bytes bytes;     // in the file
  Bytes selected;  // by the ranks
  Bytes stride;
  double calls_with_holes = 0;  // A write reads these first.
  Bytes bytes_with_holes;
  Seconds logged_exchange;  // the least time that the exchange takes
};

class CollectivePlan {
 public:
  virtual ~CollectivePlan() = default;

  virtual std::int64_t rounds() const = 0;

  // Looks at no more than `sampled` of the rounds, which then stand for all of them.
  virtual Work work_of(int aggregator, Window rounds, std::int64_t sampled) const = 0;

  std::vector<const Portion*> aggregators;
};

}  // namespace forerun::model
