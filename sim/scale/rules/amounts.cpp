#include "scale/rules/amounts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace forerun::scale {
namespace {

constexpr double min_spread = 0.01;
constexpr double run_to_run_noise = 0.04;  // relative variation of measured times between runs
constexpr double min_explained_variance =
    0.85;                                 // share of the variance between ranks that a rule must explain
constexpr double min_class_distance = 8;  // standard deviations by which a smaller class of ranks must differ
constexpr int max_classes = 3;

struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) { *this = {count + 1, sum + value, squares + value * value}; }
  double mean() const { return count > 0 ? sum / count : 0; }
  double scatter() const { return std::max(0.0, squares - sum * mean()); }
  double variance() const { return count > 0 ? scatter() / count : 0; }
};

// Returns the text of a uniform factor with mean 1 and the given standard deviation. The deviation is capped
// so that the factor stays positive.
std::string factor_text(double deviation, std::string_view uniform) {
  return fmt::format(" * (1 + {:.3g} * ({} - 0.5))", std::min(2.0, std::sqrt(12) * deviation), uniform);
}

std::vector<std::string> classes_of_ranks(const Grid& grid) {
  std::vector<std::string> classes{"rank == 0",     "rank == ranks - 1", "rank % 2 == 0", "rank < ranks / 2",
                                   "rank % 3 == 0", "rank % 4 == 0",     "rank % 8 == 0", "rank < ranks / 4"};
  std::string edges;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    edges += fmt::format("{0}({1} == 0 or {1} == {2} - 1)", axis == 0 ? "" : " + ", grid.coordinate(axis),
                         grid.extent(axis));
    classes.push_back(grid.coordinate(axis) + " == 0");
    classes.push_back(fmt::format("{} == {} - 1", grid.coordinate(axis), grid.extent(axis)));
  }
  for (int count = 0; count < grid.axes(); ++count) classes.push_back(fmt::format("{} == {}", edges, count));
  return classes;
}

class QuantityFitter {
 public:
  QuantityFitter(const std::vector<Sample>& samples, const StepContext& context, RankSpread spread,
                 Evaluator& evaluator)
      : samples_(samples), context_(context), spread_(spread), evaluator_(evaluator) {
    for (const auto& [point, value] : samples) by_iteration_[iteration_point(point)].add(value);
    for (const auto& [point, value] : samples) {
      const double mean = by_iteration_[iteration_point(point)].mean();
      if (point.run == samples.back().point.run && mean > 0) by_rank_[point.rank].add(value / mean);
    }
    for (const auto& [rank, rank_moments] : by_rank_) between_.add(rank_moments.mean());
  }

  FittedQuantity fit(int classes_left) const {
    double variance_within_ranks = 0;
    double iterations = 0;
    for (const auto& [rank, rank_moments] : by_rank_) {
      variance_within_ranks +=
          rank_moments.count > 1 ? rank_moments.scatter() / (rank_moments.count - 1) / between_.count : 0;
      iterations += rank_moments.count / between_.count;
    }
    const bool ranks_differ = spread_ != RankSpread::ignored && std::sqrt(between_.variance()) > min_spread;
    if (const auto condition = ranks_differ && classes_left > 0 ? find_separating_condition() : std::nullopt)
      return fit_per_class(*condition, classes_left - 1);

    FittedQuantity quantity{fit_mean(classes_left)};
    if (spread_ == RankSpread::ignored || quantity.text == "0") return quantity;
    // With only one iteration, a rank that is always slow cannot be told from random noise.
    double persistent_variance =
        iterations > 1 ? std::max(0.0, between_.variance() - variance_within_ranks / iterations) : 0;
    quantity.jitter = std::sqrt(iterations > 1 ? variance_within_ranks : between_.variance());
    if (const auto ramp = ranks_differ ? fit_linear_gradient() : std::nullopt) {
      quantity = {quantity.text + *ramp, std::sqrt(variance_within_ranks)};
      persistent_variance = 0;
    }
    if (std::sqrt(persistent_variance) > min_spread)
      quantity.text += factor_text(std::sqrt(persistent_variance), "hash(rank)");
    if (quantity.jitter < min_spread) quantity.jitter = 0;
    return quantity;
  }

 private:
  Point iteration_point(Point point) const {
    point.rank = 0;
    return context_.without_repeats(point);
  }

  double value_at(const std::string& text, Rank rank) const {
    evaluator_.move_to({.run = samples_.back().point.run, .rank = rank});
    return evaluator_[text]();
  }

  // Returns the condition on the rank that best splits the ranks into two classes with different means.
  std::optional<std::string> find_separating_condition() const {
    std::optional<std::string> best;
    double minimum = between_.scatter();
    for (const auto& condition : classes_of_ranks(evaluator_.trace_set().grid)) {
      std::array<Moments, 2> parts;
      for (const auto& [rank, rank_moments] : by_rank_)
        parts.at(value_at(condition, rank) != 0 ? 1 : 0).add(rank_moments.mean());
      const double residual = parts[0].scatter() + parts[1].scatter();
      const bool stands_out = parts[0].count * parts[1].count > 0 &&
                              std::abs(parts[0].mean() - parts[1].mean()) >
                                  min_class_distance * std::sqrt(residual / between_.count);
      if (residual < minimum - 1e-12 &&
          (stands_out || residual < (1 - min_explained_variance) * between_.scatter())) {
        minimum = residual;
        best = condition;
      }
    }
    return best;
  }

  FittedQuantity fit_per_class(const std::string& condition, int classes_left) const {
    std::array<std::vector<Sample>, 2> parts;
    const Expression& holds = evaluator_[condition];
    for (const auto& sample : samples_) {
      evaluator_.move_to(sample.point);
      parts.at(holds() != 0 ? 0 : 1).push_back(sample);
    }
    const auto [in, out] =
        std::pair(QuantityFitter(parts[0], context_, spread_, evaluator_).fit(classes_left),
                  QuantityFitter(parts[1], context_, spread_, evaluator_).fit(classes_left));
    if (in.text == out.text) return in;
    return {fmt::format("if({}, {}, {})", condition, in.text, out.text),
            parts[0].size() > parts[1].size() ? in.jitter : out.jitter};
  }

  // Returns a factor for values that rise or fall linearly with the rank or along a grid axis, if they do.
  std::optional<std::string> fit_linear_gradient() const {
    const Grid& grid = evaluator_.trace_set().grid;
    for (int axis = none; axis < grid.axes() && between_.count > 3; ++axis) {
      const auto place = axis == none
                             ? "(rank + 0.5) / ranks"
                             : fmt::format("({} + 0.5) / {}", grid.coordinate(axis), grid.extent(axis));
      Moments position_moments;
      double covariance = 0;
      for (const auto& [rank, rank_moments] : by_rank_) {
        position_moments.add(value_at(place, rank));
        covariance += value_at(place, rank) * (rank_moments.mean() - between_.mean());
      }
      if (covariance * covariance >
              min_explained_variance * position_moments.scatter() * between_.scatter() &&
          position_moments.scatter() > 0)
        return fmt::format(" * (1 + {:.3g} * ({} - 0.5))",
                           std::clamp(covariance / position_moments.scatter(), -2.0, 2.0), place);
    }
    return std::nullopt;
  }

  // Fits the mean over the ranks. The first or the last iteration of a loop gets a separate model if that
  // fits much better.
  std::string fit_mean(int classes_left) const {
    std::vector<Sample> means;
    Moments errors;
    for (const auto& [point, moments] : by_iteration_) {
      means.push_back({point, moments.mean()});
      if (moments.mean() > 0) errors.add(std::sqrt(moments.variance() / moments.count) / moments.mean());
    }
    const double noise = errors.mean() + (spread_ == RankSpread::measured ? run_to_run_noise : 0);
    const ScalingModel single_model = fit_scaling_model(means, context_, noise, evaluator_);
    if (single_model.error < 0.02 + noise) return single_model.text;
    const ScalingModel shared = fit_share_of_total(means, noise);
    const bool is_shared = 2 * shared.error < single_model.error;
    for (const auto& counter : context_.counters()) {
      if (classes_left == 0) break;
      std::array<std::vector<Sample>, 2> parts;
      for (const auto& mean : means) {
        evaluator_.move_to(mean.point);
        parts.at(evaluator_[counter]() == 0 ? 0 : 1).push_back(mean);
      }
      if (parts[1].empty()) continue;
      const auto [boundary_model, interior_model] =
          std::pair(fit_scaling_model(parts[0], {.axis = context_.axis}, noise, evaluator_),
                    fit_scaling_model(parts[1], context_, noise, evaluator_));
      if (is_shared ? boundary_model.is_exact() && interior_model.is_exact()
                    : 3 * std::max(boundary_model.error, interior_model.error) < single_model.error)
        return fmt::format("if({} == 0, {}, {})", counter, boundary_model.text, interior_model.text);
    }
    return is_shared ? shared.text : single_model.text;
  }

  // Fits the sum over the iterations of a loop, and divides it evenly. The sum may follow a scaling model
  // even if the single iterations do not.
  ScalingModel fit_share_of_total(const std::vector<Sample>& means, double noise) const {
    if (context_.grows.empty() || !context_.grows.back())
      return {"", std::numeric_limits<double>::infinity()};
    const auto depth = static_cast<int>(context_.grows.size()) - 1;
    std::map<Point, double> sums;
    for (auto [point, value] : means) {
      point.iteration[depth] = 0;
      sums[point] += value;
    }
    std::vector<Sample> totals;
    totals.reserve(sums.size());
    for (const auto& [point, sum] : sums) totals.push_back({point, sum});
    StepContext outer = context_;
    outer.grows.back() = false;
    const ScalingModel total = fit_scaling_model(totals, outer, noise, evaluator_);
    return {fmt::format("{} / {}", total.text, iteration_count_name(depth)), total.error};
  }

  const std::vector<Sample>& samples_;
  const StepContext& context_;
  RankSpread spread_;
  Evaluator& evaluator_;
  std::map<Point, Moments> by_iteration_;
  std::map<Rank, Moments> by_rank_;  // values of the largest run, relative to the mean of their iteration
  Moments between_;
};

}  // namespace

std::string FittedQuantity::jittered() const {
  return jitter > 0 ? text + factor_text(jitter, "random") : text;
}

FittedQuantity fit_quantity(const std::vector<Sample>& samples, const StepContext& context, RankSpread spread,
                            Evaluator& evaluator) {
  return samples.empty() ? FittedQuantity{"0"}
                         : QuantityFitter(samples, context, spread, evaluator).fit(max_classes);
}

}  // namespace forerun::scale
