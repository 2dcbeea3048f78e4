// Scores the rows of a study, holds them to its limits, and says which wins and how surely.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "study/rank/unmodelled.hpp"
#include "study/spec/score.hpp"

namespace forerun::study {

// Rows are named by their position.
struct Verdict {
  struct OtherWinner {
    std::string formula;
    std::size_t row;
    double margin;  // over the best, under that formula
  };

  // A lead that could come from something that was not modelled. Then there is no best.
  struct Undecided {
    std::size_t leader;
    std::size_t rival;
    UnmodelledDifference cause;
  };

  std::optional<Undecided> undecided;
  std::optional<std::size_t> reference;
  std::optional<std::size_t> best;
  std::optional<std::size_t> runner_up;
  std::optional<std::size_t> best_value;     // the most score for its cost, within the limits
  std::optional<std::size_t> best_excluded;  // one that scores higher, and breaks a limit

  // The price at or below which the runner-up wins: by the score where that counts cost, and otherwise by
  // score for the money.
  std::optional<double> break_even;
  bool score_counts_cost = false;

  std::vector<std::size_t> too_close;  // to the best, the cheapest first
  std::vector<OtherWinner> other_winners;
  int formulas_tried = 0;  // besides the study's own
};

class Ranker {
 public:
  // `sample` is any planned row that is for sale.
  Ranker(const Study& study, const Row& sample);

  const Score& score() const { return scores_.front(); }
  bool needs_throughput() const;

  // Why a design cannot win whatever its speed: its status and reason.
  std::optional<std::pair<Status, std::string>> objection(const Row& row) const;

  // Gives a score and a status to each row that has run.
  void judge(std::span<Row> rows, const Row& reference);

  // Judges the rows against their reference, marks the Pareto front, and picks the winner.
  Verdict decide(std::span<Row> rows);

  // The study's own, or else the first that ran. Null if it did not run.
  const Row* reference_among(std::span<const Row> rows) const;

 private:
  void judge(Row& row, const Row& reference);
  std::optional<double> break_even(const Row& best, Row runner_up, const Row& reference);
  std::optional<Verdict::Undecided> find_doubt(std::span<const Row> rows, std::size_t leader,
                                               const Row& reference);
  void try_other_formulas(std::span<const Row> rows, Verdict& verdict);

  const Study& study_;
  std::deque<Score> scores_;
};

// The weighted geometric mean, whatever the score is.
double mean_improvement(const Row& row, const Study& study);

// "1,250,000 EUR"
std::string money(double amount, const Study& study);

}  // namespace forerun::study
