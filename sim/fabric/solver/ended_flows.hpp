// Flows that end at the same instant are reported in the order in which they were added. Locks and wildcard
// receives depend on that order, so both solvers must break the tie in the same way.
#pragma once

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cstdint>
#include <vector>

#include "fabric/event_queue.hpp"

namespace forerun::inline fabric {

class EndedFlows {
 public:
  void add(std::uint64_t serial, Callback done) { flows_.push_back({serial, done}); }

  void report(EventQueue& events, Seconds now) {
    constexpr std::size_t max_kept = 1U << 16U;
    if (flows_.empty()) return;
    boost::sort::pdqsort_branchless(flows_.begin(), flows_.end(), [](const Flow& one, const Flow& other) {
      return one.serial < other.serial;
    });
    for (const auto& flow : flows_) events.at(now, flow.done);
    flows_.clear();
    if (flows_.capacity() > max_kept) flows_.shrink_to_fit();
  }

 private:
  struct Flow {
    std::uint64_t serial;
    Callback done;
  };

  std::vector<Flow> flows_;
};

}  // namespace forerun::inline fabric
