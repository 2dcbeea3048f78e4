// Scores the rows of a study, checks them against its limits, and decides which row wins and how clearly.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "study/rank/unmodelled.hpp"
#include "study/spec/score.hpp"

namespace forerun::study {

// A verdict refers to rows by their index.
struct Verdict {
  struct OtherWinner {
    std::string formula;
    std::size_t row;
    double margin;  // its lead over the best row, under that formula
  };

  // The leader's advantage could come from an effect that is not modelled. The verdict then has no best row.
  struct Undecided {
    std::size_t leader;
    std::size_t rival;
    UnmodelledDifference cause;
  };

  std::optional<Undecided> undecided;
  std::optional<std::size_t> reference;
  std::optional<std::size_t> best;
  std::optional<std::size_t> runner_up;
  std::optional<std::size_t> best_value;     // the highest score per cost, within the limits
  std::optional<std::size_t> best_excluded;  // a row that scores higher but violates a limit

  // The price at or below which the runner-up wins. The comparison is by score if the score includes the
  // cost, and otherwise by score per cost.
  std::optional<double> break_even;
  bool score_counts_cost = false;

  std::vector<std::size_t> too_close;  // the rows too close to the best to call, cheapest first
  std::vector<OtherWinner> other_winners;
  int formulas_tried = 0;  // not counting the study's main score
};

class Ranker {
 public:
  // `sample` is any planned row other than the reference.
  Ranker(const Study& study, const Row& sample);

  const Score& score() const { return scores_.front(); }
  bool needs_throughput() const;

  // Returns the status and the reason for a design that cannot win however fast it is.
  std::optional<std::pair<Status, std::string>> exclusion(const Row& row) const;

  // Gives a score and a status to each row that has run.
  void score_rows(std::span<Row> rows, const Row& reference);

  // Scores the rows against the reference, marks the Pareto front, and picks the winner.
  Verdict decide(std::span<Row> rows);

  // Returns the study's reference, or without one the first row that ran. Returns null if that row did not
  // run.
  const Row* reference_among(std::span<const Row> rows) const;

 private:
  void score_rows(Row& row, const Row& reference);
  std::optional<double> break_even(const Row& best, Row runner_up, const Row& reference);
  std::optional<Verdict::Undecided> find_undecided(std::span<const Row> rows, std::size_t leader,
                                                   const Row& reference);
  void try_other_formulas(std::span<const Row> rows, Verdict& verdict);

  const Study& study_;
  std::deque<Score> scores_;
};

// Returns the weighted geometric mean of the applications' improvements, whatever the score is.
double mean_improvement(const Row& row, const Study& study);

// Formats an amount, as in "1,250,000 EUR".
std::string money(double amount, const Study& study);

}  // namespace forerun::study
