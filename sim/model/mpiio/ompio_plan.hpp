// Decides the aggregators and the file calls of a collective call as OMPIO does in Open MPI 4.1, with its
// default component, vulcan.
//
// The ranks form groups of neighbours, whose first ranks are the aggregators. For a write, each aggregator
// takes an equal range of the file. For a read, it takes the pieces of its own group. It sorts the pieces,
// joins those that touch, and moves a fixed amount of data in each cycle: half its buffer for a write, and
// all of it for a read. Each piece is one call, unless the cycle is sieved.
#pragma once

#include <deque>

#include "model/mpiio/plan.hpp"

namespace forerun::model {

class OmpioPlan final : public CollectivePlan {
 public:
  // The portions must be sorted by rank. They and their `owners` must outlive the plan.
  OmpioPlan(std::span<const Portion> portions, const Owners& owners, int aggregator_count,
            std::int64_t buffer);

  // The number of aggregators without the hint cb_nodes.
  static int count_aggregators(std::span<const Portion> portions, std::int64_t buffer);

  std::int64_t rounds() const override { return rounds_; }
  Work work_of(int aggregator, Window rounds, std::int64_t sampled) const override;

 private:
  struct Cycle {
    Window span;
    std::int64_t last_start = 0;
    std::int64_t bytes = 0;
    double pieces = 0;
  };

  // If an aggregator has very many pieces or cycles, only the first are listed, and the rest are taken to be
  // like them.
  struct Share {
    const Owners* owners;
    std::int64_t bytes = 0;
    std::vector<Cycle> listed;
    Cycle total_listed;
  };

  void add_share(const Owners& owners, const std::vector<Window>& ranges, std::int64_t max_pieces);
  Cycle cycle_of(const Share& share, std::int64_t round) const;

  bool writes_;
  bool is_threaded_;
  std::int64_t cycle_bytes_;
  std::int64_t rounds_ = 0;
  std::deque<Owners> groups_;
  std::vector<Share> shares_;
};

}  // namespace forerun::model
