#include "study/rank/ranker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "study/spec/designs.hpp"

namespace forerun::study {
namespace {

// A relative difference below this value is a rounding error.
constexpr double rounding_margin = 1e-9;

double score_of(const Row& row) {
  return row.score.value_or(0);
}

// Returns a design's cost, or its power if it has no cost.
double cost_or_power(const Row& row) {
  return row.cost.value_or(row.power.value_or(Watts()).value());
}

// Returns the indices of the rows that pass the filter, best first. Ties go to the cheaper row, and then to
// the earlier row.
template <class Passes, class Merit>
std::vector<std::size_t> rank_rows(std::span<const Row> rows, Passes passes, Merit merit) {
  std::vector<std::tuple<float, double, std::size_t>> order;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].score && passes(rows[i])) order.emplace_back(-merit(rows[i]), cost_or_power(rows[i]), i);
  }
  std::ranges::sort(order);
  std::vector<std::size_t> positions;
  positions.reserve(order.size());
  for (const auto& entry : order) positions.push_back(std::get<2>(entry));
  return positions;
}

bool is_eligible(const Row& row) {
  return row.status == Status::ok;
}

// A design over the budget can be on the Pareto front, to show what more money buys.
template <class Merit>
void mark_front(std::span<Row> rows, Merit merit) {
  const Row* last_on_front = nullptr;
  const auto has_price = [](const Row& row) {
    return (is_eligible(row) || row.status == Status::over_budget) && (row.cost || row.power);
  };
  for (const auto i : rank_rows(rows, has_price, merit)) {
    auto& row = rows[i];
    const bool is_tie = last_on_front != nullptr && cost_or_power(row) == cost_or_power(*last_on_front) &&
                        merit(row) >= merit(*last_on_front) * (1 - rounding_margin);
    row.is_on_front =
        last_on_front == nullptr || cost_or_power(row) < cost_or_power(*last_on_front) || is_tie;
    if (row.is_on_front) last_on_front = &row;
  }
}

// Returns the row with the time of every application moved to one end of its interval.
Row at_interval_end(Row row, Seconds Interval::*end) {
  for (auto& result : row.applications) {
    if (!result.mean.interval) continue;
    const double factor = (*result.mean.interval).*end / result.mean.time;
    for (auto* times : {&result.times, &result.times_when_full}) {
      for (auto& time : *times) time = time * factor;
    }
  }
  return row;
}

// Two rows are too close to call if their intervals overlap, or if their scores differ by less than the
// study's uncertainty or the 95% confidence interval over the seeds.
bool is_too_close(const Row& best, const Row& other, const Study& study) {
  const double noise =
      student_t_95(std::ssize(study.seeds)) * std::hypot(best.score_error, other.score_error);
  return best.lowest_score <= other.highest_score ||
         score_of(best) - score_of(other) <=
             std::max({study.uncertainty * score_of(other), noise, rounding_margin * score_of(best)});
}

}  // namespace

Ranker::Ranker(const Study& study, const Row& sample) : study_(study) {
  for (const auto& formula : study.scores) scores_.emplace_back(formula, study, sample);
  const auto add = [&](const std::string& name, const std::string& expression) {
    if (std::ranges::count(scores_, expression, &Score::expression) > 0) return;
    scores_.emplace_back(Node{.kind = Node::Kind::scalar, .key = name, .text = expression}, study, sample);
  };
  const std::string gain = score().needs_throughput() ? "throughput / reference.throughput" : "speedup";
  const std::string gains = score().needs_throughput() ? "throughput gains" : "speedups";
  add("the geometric mean of speedups", "geomean(speedup)");
  if (study.applications.size() == 1) return;
  add("the geometric mean of " + gains, "geomean(" + gain + ")");
  add("the arithmetic mean of " + gains, "mean(" + gain + ")");
  add("the harmonic mean of " + gains, "harmonic(" + gain + ")");
  add("the worst of the " + gains, "worst(" + gain + ")");
}

bool Ranker::needs_throughput() const {
  return std::ranges::any_of(scores_, &Score::needs_throughput);
}

std::optional<std::pair<Status, std::string>> Ranker::exclusion(const Row& row) const {
  if (row.point.is_reference) return std::pair(Status::reference, "");
  if (study_.power_cap && row.power > *study_.power_cap * (1 + rounding_margin)) {
    return std::pair(Status::over_power_cap,
                     fmt::format("it draws {}, and the cap is {}", to_string(row.power.value()),
                                 to_string(*study_.power_cap)));
  }
  if (study_.budget && row.cost > *study_.budget * (1 + rounding_margin)) {
    return std::pair(Status::over_budget,
                     fmt::format("it costs {}, and the budget is {}", money(row.cost.value(), study_),
                                 money(*study_.budget, study_)));
  }
  return std::nullopt;
}

const Row* Ranker::reference_among(std::span<const Row> rows) const {
  const auto found = std::ranges::find_if(rows, [&](const Row& row) {
    return row.has_run() && row.point.is_reference == study_.reference.has_value();
  });
  return found == rows.end() ? nullptr : &*found;
}

void Ranker::score_rows(std::span<Row> rows, const Row& reference) {
  for (auto& row : rows) {
    if (row.has_run()) score_rows(row, reference);
  }
}

void Ranker::score_rows(Row& row, const Row& reference) {
  std::tie(row.status, row.reason) = exclusion(row).value_or(std::pair(Status::ok, ""));
  for (std::size_t i = 0; i < row.applications.size(); ++i) {
    auto& result = row.applications[i];
    const auto& base = reference.applications[i];
    result.speedup = result.work / base.work * (base.time({}) / result.time({}));
    result.improvement =
        score().needs_throughput() ? result.throughput({}) / base.throughput({}) : result.speedup;
    const auto& [name, weight, minimum, work] = study_.applications[i];
    const bool is_excluded = row.status != Status::ok && row.status != Status::over_budget;
    if (is_excluded || result.improvement >= minimum.value_or(0) * (1 - rounding_margin)) continue;
    row.status = Status::below_minimum;
    row.reason = fmt::format("the speedup of {} is {:.3g}, and its minimum is {:g}", name, result.improvement,
                             minimum.value_or(0));
  }

  auto& formula = scores_.front();
  const double value = formula(row, reference);
  if (!std::isfinite(value) || value < 0) {
    if (row.point.is_reference) return;  // The reference may have no cost.
    throw InputError(
        formula.where(),
        fmt::format("the score of {} is negative or not a finite number", name_of(study_, row.point)),
        "higher is better: write 1 / time rather than -time");
  }
  row.score = row.lowest_score = row.highest_score = value;
  if (row.interval) {
    const auto ends = {value, formula(at_interval_end(row, &Interval::low), reference),
                       formula(at_interval_end(row, &Interval::high), reference)};
    std::tie(row.lowest_score, row.highest_score) = std::minmax(ends);
  }
  std::vector<double> by_seed;
  by_seed.reserve(study_.seeds.size());
  for (std::size_t seed = 0; seed < study_.seeds.size(); ++seed)
    by_seed.push_back(formula(row, reference, seed));
  row.score_error = standard_deviation(by_seed) / std::sqrt(by_seed.size());
}

std::optional<double> Ranker::break_even(const Row& best, Row runner_up, const Row& reference) {
  if (!best.cost || !runner_up.cost || score_of(best) == 0) return std::nullopt;
  if (!score().needs("cost")) return *best.cost * score_of(runner_up) / score_of(best);
  // If the runner-up is the reference, its price changes every score.
  const bool is_reference = runner_up.point.steps == reference.point.steps && !reference.point.is_reference;
  const Row& base = is_reference ? runner_up : reference;
  double winning_price = 0;
  double losing_price = *runner_up.cost;
  for (int halving = 0; halving < 50; ++halving) {
    runner_up.cost = (winning_price + losing_price) / 2;
    (scores_.front()(runner_up, base) >= scores_.front()(best, base) ? winning_price : losing_price) =
        *runner_up.cost;
  }
  return winning_price > 0 ? std::optional(winning_price) : std::nullopt;
}

void Ranker::try_other_formulas(std::span<const Row> rows, Verdict& verdict) {
  const auto& reference = rows[verdict.reference.value()];
  for (std::size_t i = 1; i < scores_.size(); ++i) {
    const auto merit = [&](const Row& row) {
      const double value = scores_[i](row, reference);
      if (std::isfinite(value) && value >= 0) return value;
      throw InputError(scores_[i].where(), fmt::format("this score of {} is negative or not a finite number",
                                                       name_of(study_, row.point)));
    };
    const auto winner = rank_rows(rows, is_eligible, merit).front();
    const double margin = merit(rows[winner]) / merit(rows[verdict.best.value()]) - 1;
    if (margin > 1e-3) verdict.other_winners.push_back({scores_[i].name(), winner, margin});
    ++verdict.formulas_tried;
  }
}

// Finds a rival that an unmodelled effect could put ahead of the leader. A rival that missed a minimum counts
// too, because it might have met the minimum.
std::optional<Verdict::Undecided> Ranker::find_undecided(std::span<const Row> rows, std::size_t leader,
                                                         const Row& reference) {
  const auto may_win = [](const Row& row) { return is_eligible(row) || row.status == Status::below_minimum; };
  for (const auto rival : rank_rows(rows, may_win, score_of)) {
    const auto differences = unmodelled_differences(rows[leader], rows[rival], study_);
    if (differences.empty()) continue;
    const auto cause = std::ranges::max(differences, {}, &UnmodelledDifference::savings);
    const double best_case = scores_.front()(with_best_case_times(rows[rival], differences), reference);
    // An effect within the study's uncertainty only makes the two rows too close to call, as any other error
    // would.
    if (best_case >= score_of(rows[leader]) &&
        best_case > score_of(rows[rival]) * (1 + std::min(study_.uncertainty, 0.05)))
      return Verdict::Undecided{leader, rival, cause};
  }
  return std::nullopt;
}

Verdict Ranker::decide(std::span<Row> rows) {
  Verdict verdict{.score_counts_cost = score().needs("cost")};
  const Row* reference = reference_among(rows);
  if (reference == nullptr) return verdict;
  verdict.reference = reference - rows.data();
  score_rows(rows, *reference);
  mark_front(rows, [&](const Row& row) {
    return verdict.score_counts_cost ? mean_improvement(row, study_) : score_of(row);
  });

  const auto order = rank_rows(rows, is_eligible, score_of);
  const auto excluded = rank_rows(
      rows, [](const Row& row) { return !is_eligible(row) && !row.point.is_reference; }, score_of);
  if (!excluded.empty() &&
      (order.empty() || score_of(rows[excluded.front()]) > score_of(rows[order.front()]))) {
    verdict.best_excluded = excluded.front();
  }
  if (order.empty()) return verdict;
  verdict.undecided = find_undecided(rows, order.front(), *reference);
  if (verdict.undecided) return verdict;
  verdict.best = order.front();
  if (order.size() == 1) return verdict;

  const Row& best = rows[order.front()];
  verdict.runner_up = order[1];
  verdict.break_even = break_even(best, rows[order[1]], *reference);
  const auto by_value = rank_rows(
      rows, [](const Row& row) { return is_eligible(row) && row.cost > 0.0; },
      [](const Row& row) { return score_of(row) / cost_or_power(row); });
  if (!by_value.empty() && !verdict.score_counts_cost) verdict.best_value = by_value.front();
  verdict.too_close = rank_rows(
      rows,
      [&](const Row& row) { return is_eligible(row) && &row != &best && is_too_close(best, row, study_); },
      [](const Row& row) { return row.cost || row.power ? -cost_or_power(row) : score_of(row); });
  try_other_formulas(rows, verdict);
  return verdict;
}

double mean_improvement(const Row& row, const Study& study) {
  double logarithms = 0;
  double weights = 0;
  for (std::size_t i = 0; i < row.applications.size(); ++i) {
    logarithms += study.applications[i].weight * std::log(row.applications[i].improvement);
    weights += study.applications[i].weight;
  }
  return std::exp(logarithms / weights);
}

std::string money(double amount, const Study& study) {
  const auto number = std::abs(amount) >= 1000 && std::abs(amount) < 1e18
                          ? (amount < 0 ? "-" : "") + format_integer(std::llround(std::abs(amount)))
                          : fmt::format("{:.4g}", amount);
  return study.currency.empty() ? number : number + " " + study.currency;
}

}  // namespace forerun::study
