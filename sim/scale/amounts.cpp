#include "scale/amounts.hpp"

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

class AmountFitter {
 public:
  AmountFitter(const std::vector<Sample>& samples, const StepContext& context, RankSpread spread,
               Evaluator& evaluator)
      : samples_(samples), context_(context), spread_(spread), evaluator_(evaluator) {
    for (const auto& [point, value] : samples) by_round_[round_of(point)].add(value);
    for (const auto& [point, value] : samples) {
      const double mean = by_round_[round_of(point)].mean();
      if (point.run == samples.back().point.run && mean > 0) by_rank_[point.rank].add(value / mean);
    }
    for (const auto& [rank, own] : by_rank_) between_.add(own.mean());
  }

  Amount fit(int classes_left) const {
    double within = 0;
    double rounds = 0;
    for (const auto& [rank, own] : by_rank_) {
      within += own.count > 1 ? own.scatter() / (own.count - 1) / between_.count : 0;
      rounds += own.count / between_.count;
    }
    const bool differs = spread_ != RankSpread::ignored && std::sqrt(between_.variance()) > min_spread;
    if (const auto test = differs && classes_left > 0 ? dividing_class() : std::nullopt)
      return divided(*test, classes_left - 1);

    Amount amount{fit_mean(classes_left)};
    if (spread_ == RankSpread::ignored || amount.text == "0") return amount;
    // With only one round, a rank that is always slow cannot be told from random noise.
    double lasting = rounds > 1 ? std::max(0.0, between_.variance() - within / rounds) : 0;
    amount.jitter = std::sqrt(rounds > 1 ? within : between_.variance());
    if (const auto ramp = differs ? gradient() : std::nullopt) {
      amount = {amount.text + *ramp, std::sqrt(within)};
      lasting = 0;
    }
    if (std::sqrt(lasting) > min_spread) amount.text += factor_text(std::sqrt(lasting), "hash(rank)");
    if (amount.jitter < min_spread) amount.jitter = 0;
    return amount;
  }

 private:
  Point round_of(Point point) const {
    point.rank = 0;
    return context_.without_repeats(point);
  }

  double value_at(const std::string& text, Rank rank) const {
    evaluator_.move_to({.run = samples_.back().point.run, .rank = rank});
    return evaluator_[text]();
  }

  std::optional<std::string> dividing_class() const {
    std::optional<std::string> best;
    double minimum = between_.scatter();
    for (const auto& test : classes_of_ranks(evaluator_.trace_set().grid)) {
      std::array<Moments, 2> parts;
      for (const auto& [rank, own] : by_rank_) parts.at(value_at(test, rank) != 0 ? 1 : 0).add(own.mean());
      const double left = parts[0].scatter() + parts[1].scatter();
      const bool stands_out =
          parts[0].count * parts[1].count > 0 &&
          std::abs(parts[0].mean() - parts[1].mean()) > min_class_distance * std::sqrt(left / between_.count);
      if (left < minimum - 1e-12 &&
          (stands_out || left < (1 - min_explained_variance) * between_.scatter())) {
        minimum = left;
        best = test;
      }
    }
    return best;
  }

  Amount divided(const std::string& test, int classes_left) const {
    std::array<std::vector<Sample>, 2> parts;
    const Expression& holds = evaluator_[test];
    for (const auto& sample : samples_) {
      evaluator_.move_to(sample.point);
      parts.at(holds() != 0 ? 0 : 1).push_back(sample);
    }
    const auto [in, out] = std::pair(AmountFitter(parts[0], context_, spread_, evaluator_).fit(classes_left),
                                     AmountFitter(parts[1], context_, spread_, evaluator_).fit(classes_left));
    if (in.text == out.text) return in;
    return {fmt::format("if({}, {}, {})", test, in.text, out.text),
            parts[0].size() > parts[1].size() ? in.jitter : out.jitter};
  }

  std::optional<std::string> gradient() const {
    const Grid& grid = evaluator_.trace_set().grid;
    for (int axis = none; axis < grid.axes() && between_.count > 3; ++axis) {
      const auto place = axis == none
                             ? "(rank + 0.5) / ranks"
                             : fmt::format("({} + 0.5) / {}", grid.coordinate(axis), grid.extent(axis));
      Moments along;
      double together = 0;
      for (const auto& [rank, own] : by_rank_) {
        along.add(value_at(place, rank));
        together += value_at(place, rank) * (own.mean() - between_.mean());
      }
      if (together * together > min_explained_variance * along.scatter() * between_.scatter() &&
          along.scatter() > 0)
        return fmt::format(" * (1 + {:.3g} * ({} - 0.5))", std::clamp(together / along.scatter(), -2.0, 2.0),
                           place);
    }
    return std::nullopt;
  }

  // Fits the mean over the ranks. The first or the last round of a loop gets a separate model if that fits
  // much better.
  std::string fit_mean(int classes_left) const {
    std::vector<Sample> means;
    Moments errors;
    for (const auto& [point, all] : by_round_) {
      means.push_back({point, all.mean()});
      if (all.mean() > 0) errors.add(std::sqrt(all.variance() / all.count) / all.mean());
    }
    const double noise = errors.mean() + (spread_ == RankSpread::measured ? run_to_run_noise : 0);
    const ScalingModel whole = fit_scaling_model(means, context_, noise, evaluator_);
    if (whole.error < 0.02 + noise) return whole.text;
    const ScalingModel shared = share_of_total(means, noise);
    const bool is_shared = 2 * shared.error < whole.error;
    for (const auto& counter : context_.counters()) {
      if (classes_left == 0) break;
      std::array<std::vector<Sample>, 2> parts;
      for (const auto& mean : means) {
        evaluator_.move_to(mean.point);
        parts.at(evaluator_[counter]() == 0 ? 0 : 1).push_back(mean);
      }
      if (parts[1].empty()) continue;
      const auto [odd, rest] =
          std::pair(fit_scaling_model(parts[0], {.axis = context_.axis}, noise, evaluator_),
                    fit_scaling_model(parts[1], context_, noise, evaluator_));
      if (is_shared ? odd.is_exact() && rest.is_exact() : 3 * std::max(odd.error, rest.error) < whole.error)
        return fmt::format("if({} == 0, {}, {})", counter, odd.text, rest.text);
    }
    return is_shared ? shared.text : whole.text;
  }

  // Fits the sum over the rounds of a loop, and divides it evenly. The sum may follow a scaling model even if
  // the single rounds do not.
  ScalingModel share_of_total(const std::vector<Sample>& means, double noise) const {
    if (context_.grows.empty() || !context_.grows.back())
      return {"", std::numeric_limits<double>::infinity()};
    const auto depth = static_cast<int>(context_.grows.size()) - 1;
    std::map<Point, double> sums;
    for (auto [point, value] : means) {
      point.round[depth] = 0;
      sums[point] += value;
    }
    std::vector<Sample> totals;
    totals.reserve(sums.size());
    for (const auto& [point, sum] : sums) totals.push_back({point, sum});
    StepContext outer = context_;
    outer.grows.back() = false;
    const ScalingModel total = fit_scaling_model(totals, outer, noise, evaluator_);
    return {fmt::format("{} / {}", total.text, rounds_name(depth)), total.error};
  }

  const std::vector<Sample>& samples_;
  const StepContext& context_;
  RankSpread spread_;
  Evaluator& evaluator_;
  std::map<Point, Moments> by_round_;
  std::map<Rank, Moments> by_rank_;  // values of the largest run, relative to the mean of their round
  Moments between_;
};

}  // namespace

std::string Amount::jittered() const {
  return jitter > 0 ? text + factor_text(jitter, "random") : text;
}

Amount fit_amount(const std::vector<Sample>& samples, const StepContext& context, RankSpread spread,
                  Evaluator& evaluator) {
  return samples.empty() ? Amount{"0"} : AmountFitter(samples, context, spread, evaluator).fit(max_classes);
}

}  // namespace forerun::scale
