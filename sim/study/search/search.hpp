// Chooses the designs to run, one batch at a time, in a space that is too large to enumerate. The choices
// depend only on the seed and the results, so a search can resume, and all cooperating processes make the
// same choices.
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
  // `is_allowed` must not need a simulation.
  Search(std::vector<Surrogate::Extent> axes, std::function<bool(const Steps&)> is_allowed, std::size_t runs,
         std::uint64_t seed);

  // The result of a design that has run.
  struct Outcome {
    Steps steps;
    std::optional<double> score;  // empty if the design failed
    bool may_win = false;
  };

  // Returns the designs to run next, or nothing when the search is finished.
  std::vector<Steps> next(const std::vector<Outcome>& so_far);

 private:
  bool is_open(const Steps& steps);
  Steps random_design();
  Steps neighbour_of(Steps steps);
  void fill_pool();
  std::vector<Steps> candidates(const std::vector<Sample>& best_first);

  std::vector<Surrogate::Extent> axes_;
  std::function<bool(const Steps&)> is_allowed_;
  std::size_t runs_;
  Random random_;
  Surrogate surrogate_;
  std::map<Steps, bool> is_open_;  // whether a design is allowed and has not run
  std::vector<Steps> pool_;        // allowed designs from the whole space, in random order
};

}  // namespace forerun::study
