// Finds rules that split the ranks into communicators, at any number of ranks.
#pragma once

#include "scale/rules/grid.hpp"

namespace forerun::scale {

class Splits {
 public:
  // The communicator in which a rule puts a rank, and the rank's position there.
  struct CommunicatorPosition {
    int color = 0;
    int member = 0;
    int size = 0;
  };

  // Rule 0 leaves the world whole.
  Splits(const Runs& runs, const Grid& grid);

  int size() const { return static_cast<int>(rules_.size()); }
  const KeyValues& keys(int split) const { return rules_[split].keys; }
  const CommunicatorPosition& position(int split, int run, Rank rank) const {
    return rules_[split].positions[run][rank];
  }

  // Returns the rule that produces a communicator. If no rule does, the rule for blocks of the same size is
  // used.
  int of(int run, int communicator) const { return chosen_[run][communicator]; }
  bool yields(int split, int run, int communicator) const { return rules_[split].yields[run][communicator]; }
  bool has_approximations() const { return has_approximations_; }

 private:
  struct Rule {
    KeyValues keys;
    std::vector<std::vector<CommunicatorPosition>> positions;
    std::vector<std::vector<bool>> yields;
    int support = 0;  // the total size of the communicators that the rule produces, in all runs
  };

  // `color_of` takes a rank and the number of ranks, and returns `none` for a rank that is left out.
  void add(const Runs& runs, KeyValues keys, const std::function<int(Rank, int)>& color_of);
  void add_slices(const Runs& runs, const Grid& grid, bool is_named);
  void add_blocks(const Runs& runs, int size);

  std::vector<Rule> rules_;
  std::vector<std::vector<int>> chosen_;
  bool has_approximations_ = false;
};

}  // namespace forerun::scale
