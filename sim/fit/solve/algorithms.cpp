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
struct RowModel {
  double log_error = 0;
  Vector slopes;  // derivatives of `log_error` by the logarithm of each parameter

  double log_error_after(const Vector& steps) const {
    double time = 1;
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      if (slopes[i] != 0) time += std::abs(slopes[i]) * std::expm1(slopes[i] > 0 ? steps[i] : -steps[i]);
    }
    return log_error + std::log(std::max(time, 0.01));
  }
};

// The algorithms of one collective by size. A library selects either by one rank's size or by the total size
// of all ranks.
struct Choice {
  Bands bands;
  bool uses_total_size = false;

  double size_of(const Measurement& row) const {
    return row.bytes.value_or(Bytes()).value() * (uses_total_size ? row.ranks.value() : 1);
  }
};

class AlgorithmSurrogate {
 public:
  AlgorithmSurrogate(Objective& objective, std::vector<FreeParameter> parameters, double penalty)
      : rows_(objective.rows()), penalty_(penalty), models_(rows_.size()) {
    std::size_t max_choices = 0;
    for (const auto& row : rows_) {
      const auto kind = kinds_.emplace_back(collective_to_fit(row));
      if (!kind) continue;
      choices_[*kind];
      max_choices = std::max(max_choices, model::collective::algorithms_for(*kind).size());
    }
    for (const auto& parameter : parameters) origin_.push_back(std::log(parameter.value));
    for (auto choice = max_choices + 1; choice-- > 0;) model_rows(objective, parameters, choice);
  }

  const Vector& origin() const { return origin_; }

  Vector residuals(const Vector& x) const {
    const auto steps = steps_to(x);
    Vector values;
    for (std::size_t i = 0; i < rows_.size(); ++i) values.push_back(residual(i, chosen_[i], steps));
    return values;
  }

  // Chooses the best algorithms at `x`, and returns the total penalty of their rules.
  double choose(const Vector& x) {
    chosen_.assign(rows_.size(), 0);
    double penalty = 0;
    for (auto& [kind, choice] : choices_) {
      choice = best_choice(kind, false, steps_to(x));
      if (auto other = best_choice(kind, true, steps_to(x));
          !model::collective::has_one_vector(kind) && other.bands.loss + penalty_ / 2 < choice.bands.loss)
        choice = std::move(other);
      const auto& bands = choice.bands.bands;
      for (const auto& band : bands) penalty += band.choice == 0 ? 0 : penalty_;
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        if (kinds_[i] == kind)
          chosen_[i] =
              std::ranges::lower_bound(bands, choice.size_of(rows_[i]), {}, &Bands::Band::largest)->choice;
      }
    }
    return penalty;
  }

  std::map<CollectiveKind, std::vector<Node>> rules() const {
    std::map<CollectiveKind, std::vector<Node>> values;
    for (const auto& [kind, choice] : choices_) values[kind] = make_rules(kind, choice);
    return values;
  }

 private:
  // Simulates the rows under one choice of algorithm. Choice 0 is the platform's own. Derivatives are not
  // computed for a row that the choice predicts very badly.
  void model_rows(Objective& objective, std::vector<FreeParameter>& parameters, std::size_t choice) {
    constexpr double step = 0.02;
    constexpr double max_log_error = 1.6;
    for (const auto& [kind, unused] : choices_) {
      const auto algorithms = model::collective::algorithms_for(kind);
      objective.set(rules_path(kind), choice == 0 || choice > algorithms.size()
                                          ? Node()
                                          : Node::scalar(std::string(algorithms[choice - 1].name)));
    }
    const auto has_choice = [&](const Measurement& row) {
      const auto kind = kinds_[&row - rows_.data()];
      return choice <= (kind ? model::collective::algorithms_for(*kind).size() : 0);
    };
    const auto base_residuals = objective.residuals(has_choice);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (has_choice(rows_[i]))
        models_[i].insert(models_[i].begin(), {base_residuals[i] * tolerance_of(rows_[i])});
    }
    for (auto parameter : parameters) {
      const auto is_moved = [&](const Measurement& row) {
        return has_choice(row) && parameter.may_move(row) &&
               (choice == 0 || std::abs(models_[&row - rows_.data()].front().log_error) < max_log_error);
      };
      const Node before = objective.get("platform." + parameter.path);
      parameter.value *= std::exp(-step);
      objective.set("platform." + parameter.path, Node::scalar(parameter.text(false)));
      const auto shifted_residuals = objective.residuals(is_moved, base_residuals);
      objective.set("platform." + parameter.path, before);
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        if (has_choice(rows_[i]))
          models_[i].front().slopes.push_back((base_residuals[i] - shifted_residuals[i]) *
                                              tolerance_of(rows_[i]) / step);
      }
    }
  }

  Vector steps_to(Vector x) const {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] -= origin_[i];
    return x;
  }

  double residual(std::size_t row, std::size_t choice, const Vector& steps) const {
    return models_[row][choice].log_error_after(steps) / tolerance_of(rows_[row]);
  }

  Choice best_choice(CollectiveKind kind, bool uses_total_size, const Vector& steps) const {
    Choice best{.uses_total_size = uses_total_size};
    std::map<double, Vector> losses;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (kinds_[i] != kind) continue;
      auto& by_choice = losses[best.size_of(rows_[i])];
      by_choice.resize(models_[i].size());
      for (std::size_t choice = 0; choice < by_choice.size(); ++choice)
        by_choice[choice] += huber_loss({residual(i, choice, steps)});
    }
    best.bands = best_bands(losses, penalty_);
    return best;
  }

  std::vector<Node> make_rules(CollectiveKind kind, const Choice& choice) const {
    int min_ranks = max_ranks;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (kinds_[i] == kind) min_ranks = std::min(min_ranks, rows_[i].ranks.value());
    }
    const auto& bands = choice.bands.bands;
    const auto* size = choice.uses_total_size ? "ranks * bytes" : "bytes";
    std::vector<Node> rules;
    for (std::size_t i = 0; i < bands.size(); ++i) {
      if (bands[i].choice == 0) continue;
      auto when = fmt::format("ranks >= {}", min_ranks);
      if (i > 0) when += fmt::format(" and {} > {}", size, bands[i - 1].largest);
      if (i + 1 < bands.size()) when += fmt::format(" and {} <= {}", size, bands[i].largest);
      auto& rule = rules.emplace_back(Node::map());
      rule.set("when", Node::scalar(when));
      rule.set("use",
               Node::scalar(std::string(model::collective::algorithms_for(kind)[bands[i].choice - 1].name)));
    }
    return rules;
  }

  const Measurements& rows_;
  double penalty_;
  Vector origin_;
  std::vector<std::optional<CollectiveKind>> kinds_;  // This vector and the next two have one entry per row.
  std::vector<std::vector<RowModel>> models_;
  std::vector<std::size_t> chosen_;
  std::map<CollectiveKind, Choice> choices_;
};

}  // namespace

// reduce_scatter_block is excluded, because its rules use a different size than its rows.
std::optional<CollectiveKind> collective_to_fit(const Measurement& row) {
  const auto kind = collective_of(row);
  return row.ranks >= min_ranks_to_fit_algorithm && kind != CollectiveKind::reduce_scatter_block
             ? kind
             : std::nullopt;
}

std::string rules_path(CollectiveKind kind) {
  return fmt::format("platform.mpi.collectives.{}", name_of(kind));
}

Proposal propose_algorithms(Objective& objective, const std::vector<FreeParameter>& parameters,
                            LeastSquares problem, double penalty) {
  constexpr int starts = 60;
  constexpr int alternations = 4;
  AlgorithmSurrogate surrogate(objective, parameters, penalty);
  problem.residuals = [&](const Vector& x, int /*varied*/) { return surrogate.residuals(x); };
  Random random(1);
  Proposal best;
  double best_loss = HUGE_VAL;
  for (int start = 0; start < starts; ++start) {
    auto x = surrogate.origin();
    for (std::size_t i = 0; i < x.size() && start > 0; ++i)
      x[i] = std::min(x[i] + std::log(random.factor(0.6)), problem.upper_bounds[i]);
    for (int alternation = 0; alternation < alternations; ++alternation) {
      surrogate.choose(x);
      x = problem.solve(x).x;
    }
    const double rule_penalty = surrogate.choose(x);
    if (const double loss = rule_penalty + problem.cost(x, surrogate.residuals(x)); loss < best_loss) {
      best_loss = loss;
      best = {x, surrogate.rules()};
    }
  }
  return best;
}

}  // namespace forerun::fit
