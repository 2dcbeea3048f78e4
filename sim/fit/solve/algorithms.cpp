#include "fit/solve/algorithms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "fit/solve/bands.hpp"
#include "model/mpi/algorithms/plan.hpp"

namespace forerun::fit {
namespace {

using Vector = LeastSquares::Vector;

// The surrogate for one row under one algorithm. The time is a sum of terms, each proportional to one
// parameter or to its inverse.
struct Sketch {
  double log_error = 0;
  Vector slopes;  // derivatives of `log_error` by the logarithm of each parameter

  double log_error_after(const Vector& steps) const {
    double time = 1;
    for (std::size_t at = 0; at < slopes.size(); ++at) {
      if (slopes[at] != 0) time += std::abs(slopes[at]) * std::expm1(slopes[at] > 0 ? steps[at] : -steps[at]);
    }
    return log_error + std::log(std::max(time, 0.01));
  }
};

// The algorithms of one collective by size. A library selects either by one rank's size or by the total size
// of all ranks.
struct Choice {
  Bands bands;
  bool goes_by_all = false;

  double size_of(const Measurement& row) const {
    return row.bytes.value_or(Bytes()).value() * (goes_by_all ? row.ranks.value() : 1);
  }
};

class StandIn {
 public:
  StandIn(Objective& misfit, std::vector<FreeParameter> unknowns, double price)
      : rows_(misfit.rows()), price_(price), sketches_(rows_.size()) {
    std::size_t most_choices = 0;
    for (const auto& row : rows_) {
      const auto kind = kinds_.emplace_back(telling_collective(row));
      if (!kind) continue;
      choices_[*kind];
      most_choices = std::max(most_choices, model::collective::algorithms_for(*kind).size());
    }
    for (const auto& unknown : unknowns) origin_.push_back(std::log(unknown.value));
    for (auto choice = most_choices + 1; choice-- > 0;) sketch(misfit, unknowns, choice);
  }

  const Vector& origin() const { return origin_; }

  Vector residuals(const Vector& x) const {
    const auto steps = steps_to(x);
    Vector all;
    for (std::size_t at = 0; at < rows_.size(); ++at) all.push_back(residual(at, chosen_[at], steps));
    return all;
  }

  // Chooses the best algorithms at `x`, and returns the total penalty of their rules.
  double choose(const Vector& x) {
    chosen_.assign(rows_.size(), 0);
    double price = 0;
    for (auto& [kind, choice] : choices_) {
      choice = best_choice(kind, false, steps_to(x));
      if (auto other = best_choice(kind, true, steps_to(x));
          !model::collective::has_one_vector(kind) && other.bands.loss + price_ / 2 < choice.bands.loss)
        choice = std::move(other);
      const auto& bands = choice.bands.bands;
      for (const auto& band : bands) price += band.choice == 0 ? 0 : price_;
      for (std::size_t at = 0; at < rows_.size(); ++at) {
        if (kinds_[at] == kind)
          chosen_[at] =
              std::ranges::lower_bound(bands, choice.size_of(rows_[at]), {}, &Bands::Band::largest)->choice;
      }
    }
    return price;
  }

  std::map<CollectiveKind, std::vector<Node>> rules() const {
    std::map<CollectiveKind, std::vector<Node>> all;
    for (const auto& [kind, choice] : choices_) all[kind] = rules_of(kind, choice);
    return all;
  }

 private:
  // Simulates the rows under one choice of algorithm. Choice 0 is the platform's own. A choice that is far
  // off a row needs no derivatives.
  void sketch(Objective& misfit, std::vector<FreeParameter>& unknowns, std::size_t choice) {
    constexpr double step = 0.02;
    constexpr double far_off = 1.6;
    for (const auto& [kind, unused] : choices_) {
      const auto algorithms = model::collective::algorithms_for(kind);
      misfit.set(rules_path(kind), choice == 0 || choice > algorithms.size()
                                       ? Node()
                                       : Node::scalar(std::string(algorithms[choice - 1].name)));
    }
    const auto has_choice = [&](const Measurement& row) {
      const auto kind = kinds_[&row - rows_.data()];
      return choice <= (kind ? model::collective::algorithms_for(*kind).size() : 0);
    };
    const auto here = misfit.residuals(has_choice);
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      if (has_choice(rows_[at]))
        sketches_[at].insert(sketches_[at].begin(), {here[at] * tolerance_of(rows_[at])});
    }
    for (auto unknown : unknowns) {
      const auto is_moved = [&](const Measurement& row) {
        return has_choice(row) && unknown.may_move(row) &&
               (choice == 0 || std::abs(sketches_[&row - rows_.data()].front().log_error) < far_off);
      };
      const Node before = misfit.get("platform." + unknown.path);
      unknown.value *= std::exp(-step);
      misfit.set("platform." + unknown.path, Node::scalar(unknown.text(false)));
      const auto there = misfit.residuals(is_moved, here);
      misfit.set("platform." + unknown.path, before);
      for (std::size_t at = 0; at < rows_.size(); ++at) {
        if (has_choice(rows_[at]))
          sketches_[at].front().slopes.push_back((here[at] - there[at]) * tolerance_of(rows_[at]) / step);
      }
    }
  }

  Vector steps_to(Vector x) const {
    for (std::size_t at = 0; at < x.size(); ++at) x[at] -= origin_[at];
    return x;
  }

  double residual(std::size_t row, std::size_t choice, const Vector& steps) const {
    return sketches_[row][choice].log_error_after(steps) / tolerance_of(rows_[row]);
  }

  Choice best_choice(CollectiveKind kind, bool goes_by_all, const Vector& steps) const {
    Choice best{.goes_by_all = goes_by_all};
    std::map<double, Vector> losses;
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      if (kinds_[at] != kind) continue;
      auto& by_choice = losses[best.size_of(rows_[at])];
      by_choice.resize(sketches_[at].size());
      for (std::size_t choice = 0; choice < by_choice.size(); ++choice)
        by_choice[choice] += loss_of({residual(at, choice, steps)});
    }
    best.bands = best_bands(losses, price_);
    return best;
  }

  std::vector<Node> rules_of(CollectiveKind kind, const Choice& choice) const {
    int fewest_ranks = most_ranks;
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      if (kinds_[at] == kind) fewest_ranks = std::min(fewest_ranks, rows_[at].ranks.value());
    }
    const auto& bands = choice.bands.bands;
    const auto* size = choice.goes_by_all ? "ranks * bytes" : "bytes";
    std::vector<Node> rules;
    for (std::size_t at = 0; at < bands.size(); ++at) {
      if (bands[at].choice == 0) continue;
      auto when = fmt::format("ranks >= {}", fewest_ranks);
      if (at > 0) when += fmt::format(" and {} > {}", size, bands[at - 1].largest);
      if (at + 1 < bands.size()) when += fmt::format(" and {} <= {}", size, bands[at].largest);
      auto& rule = rules.emplace_back(Node::map());
      rule.set("when", Node::scalar(when));
      rule.set("use",
               Node::scalar(std::string(model::collective::algorithms_for(kind)[bands[at].choice - 1].name)));
    }
    return rules;
  }

  const Measurements& rows_;
  double price_;
  Vector origin_;
  std::vector<std::optional<CollectiveKind>> kinds_;  // This vector and the next two have one entry per row.
  std::vector<std::vector<Sketch>> sketches_;
  std::vector<std::size_t> chosen_;
  std::map<CollectiveKind, Choice> choices_;
};

}  // namespace

// reduce_scatter_block is excluded, because its rules use a different size than its rows.
std::optional<CollectiveKind> telling_collective(const Measurement& row) {
  const auto kind = collective_of(row);
  return row.ranks >= fewest_telling_ranks && kind != CollectiveKind::reduce_scatter_block ? kind
                                                                                           : std::nullopt;
}

std::string rules_path(CollectiveKind kind) {
  return fmt::format("platform.mpi.collectives.{}", name_of(kind));
}

Proposal propose_algorithms(Objective& misfit, const std::vector<FreeParameter>& unknowns,
                            LeastSquares problem, double price) {
  constexpr int starts = 60;
  constexpr int turns = 4;
  StandIn stand_in(misfit, unknowns, price);
  problem.residuals = [&](const Vector& x, int /*varied*/) { return stand_in.residuals(x); };
  Random random(1);
  Proposal best;
  double least = HUGE_VAL;
  for (int start = 0; start < starts; ++start) {
    auto x = stand_in.origin();
    for (std::size_t at = 0; at < x.size() && start > 0; ++at)
      x[at] = std::min(x[at] + std::log(random.factor(0.6)), problem.upper_bounds[at]);
    for (int turn = 0; turn < turns; ++turn) {
      stand_in.choose(x);
      x = problem.solve(x).x;
    }
    const double of_rules = stand_in.choose(x);
    if (const double loss = of_rules + problem.cost(x, stand_in.residuals(x)); loss < least) {
      least = loss;
      best = {x, stand_in.rules()};
    }
  }
  return best;
}

}  // namespace forerun::fit
