// Chooses which designs to run, a batch at a time, in a space that is too large to list. Its choices follow
// from its seed and the results alone, so a search resumes, and every process of a team makes the same.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "core/random.hpp"
#include "study/search/surrogate.hpp"

namespace forerun::study {

class Search {
 public:
  // `is_allowed` costs no simulation.
  Search(std::vector<Surrogate::Extent> axes, std::function<bool(const Steps&)> is_allowed, std::size_t runs,
         std::uint64_t seed);

  // What is known of a design that has run.
  struct Outcome {
    Steps steps;
    std::optional<double> score;  // none if it failed
    bool may_win = false;
  };

  // The designs to run next; none at the end.
  std::vector<Steps> next(const std::vector<Outcome>& so_far);

 private:
  bool is_open(const Steps& steps);
  Steps drawn();
  Steps neighbour_of(Steps steps);
  void fill_pool();
  std::vector<Steps> candidates(const std::vector<Sample>& best_first);

  std::vector<Surrogate::Extent> axes_;
  std::function<bool(const Steps&)> is_allowed_;
  std::size_t runs_;
  Random random_;
  Surrogate surrogate_;
  std::map<Steps, bool> is_open_;  // allowed, and not yet run
  std::vector<Steps> pool_;        // allowed designs from all over the space, in random order
};

}  // namespace forerun::study
