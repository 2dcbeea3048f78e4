#include "scale/sites/growth.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/arithmetic.hpp"

namespace forerun::scale {
namespace {

using Term = double (*)(double);

// The exponent is in sixths.
template <int Sixths>
double power(double x) {
  return std::pow(x, Sixths / 6.0);
}

double logarithm(double x) {
  return std::log2(std::max(x, 2.0));
}

std::vector<int> grid_of(double x, int dimensions) {
  return balanced_grid(static_cast<int>(std::clamp(std::round(x), 1.0, 1e8)), dimensions);
}

double longer_side(double x) {
  return grid_of(x, 2).front();
}

double shorter_side(double x) {
  return grid_of(x, 2).back();
}

template <int Dimensions>
double sum_of_sides(double x) {
  const auto sides = grid_of(x, Dimensions);
  return std::accumulate(sides.begin(), sides.end(), 0.0);
}

template <Term PerRank>
double on_each_rank(double x) {
  return x * PerRank(x);
}

constexpr Term one = power<0>;
constexpr Term linear = power<6>;

// A law is one term, or a leading term with a multiple of a second.
struct Law {
  Term leading;
  Term second = leading;
};

struct Laws {
  std::vector<Law> laws;  // The first is used if there is only one observation.
  double max_share =
      3;  // Above 1, the second term is subtracted, as for the missing neighbours at a boundary.
  double noise = 0.01;
};

Laws laws_of(Trend trend) {
  constexpr Term n_log_n = on_each_rank<logarithm>;
  switch (trend) {
    case Trend::calls:
      return {{{linear},
               {one},
               {power<3>},
               {power<9>},
               {power<12>},
               {n_log_n},
               {linear, one},
               {linear, power<4>},
               {linear, power<3>},
               {power<12>, linear},
               {power<9>, linear},
               {power<8>, linear},
               {n_log_n, linear},
               {power<3>, one},
               {sum_of_sides<2>, one},
               {on_each_rank<sum_of_sides<2>>, linear}}};
    case Trend::neighbour_calls:
      return {
          {{linear}, {n_log_n}, {linear, one}, {linear, power<4>}, {linear, power<3>}, {power<8>, linear}},
          4};
    case Trend::bytes:
      return {{{power<3>},
               {one},
               {power<2>},
               {power<4>},
               {linear},
               {power<12>},
               {power<2>, one},
               {power<3>, one},
               {power<4>, one},
               {linear, one},
               {one, power<-6>},
               {logarithm, one},
               {longer_side, one},
               {sum_of_sides<2>, one},
               {sum_of_sides<3>, one},
               {power<12>, linear}}};
    case Trend::compute:
      return {{{one}, {linear}, {linear, one}, {power<2>, one}, {power<3>, one}, {n_log_n, one}}, 1, 0.05};
    case Trend::size:
      return {{{one},
               {power<-2>},
               {power<-3>},
               {power<-4>},
               {power<-6>},
               {power<-9>},
               {power<-12>},
               {linear},
               {one, power<-6>},
               {power<-2>, power<-4>}},
              1};
    case Trend::rounds:
      return {{{one},
               {linear},
               {power<-6>},
               {power<-3>},
               {linear, one},
               {power<3>, one},
               {power<2>, one},
               {logarithm, one},
               {one, power<-2>},
               {one, power<-6>}}};
    case Trend::degree: return {{{one}, {one, power<-2>}, {one, power<-3>}, {one, power<-6>}}, 4};
    case Trend::group_size:
      return {{{one}, {linear}, {power<3>}, {power<2>}, {power<4>}, {longer_side}, {shorter_side}}};
    case Trend::imbalance:
      return {{{one}, {logarithm, one}, {power<2>, one}, {power<3>, one}, {linear, one}}, 1, 0.05};
  }
  return {};
}

}  // namespace

// Small runs often behave differently, so each law is also fitted without the smallest observations.
Growth::Growth(const std::vector<Observation>& observations, Trend trend) {
  std::map<double, std::pair<double, double>> sums;
  for (const auto& [x, y] : observations) sums[x] = {sums[x].first + y, sums[x].second + 1};
  std::size_t first = 0;
  for (const auto& [x, sum] : sums) {
    points_.insert(points_.end(), {x, sum.first / sum.second});
    if (points_.back() <= 0) first = points_.size();
  }
  const auto [laws, max_share, noise] = laws_of(trend);
  constexpr std::size_t three_points = 6;
  for (bool is_first = true;
       first + 2 < points_.size() && (is_first || first + three_points <= points_.size()); first += 2) {
    for (const auto& [leading, second] : laws) add_fit({leading, second, 1}, max_share, first, noise);
    is_first = false;
  }
  if (fits_.empty()) fits_.push_back({laws.front().leading, laws.front().second, 1, 1});
  // Laws that are far less likely than the best would only blur it.
  const double least = std::ranges::max(fits_, {}, &Fit::weight).weight / 30;
  std::erase_if(fits_, [&](const Fit& fit) { return fit.weight < least; });
  const double total = std::accumulate(fits_.begin(), fits_.end(), 0.0,
                                       [](double sum, const Fit& fit) { return sum + fit.weight; });
  for (Fit& fit : fits_) fit.weight /= total;
}

double Growth::relative(const Fit& fit, double x) const {
  const double largest = points_.end()[-2];
  return fit.share * fit.leading(x) / fit.leading(largest) +
         (1 - fit.share) * fit.second(x) / fit.second(largest);
}

// Every law passes through the largest observation. Its weight is its likelihood, against a guess that is
// 30% off at each point that the law has no parameter for.
void Growth::add_fit(Fit fit, double max_share, std::size_t first, double noise) {
  const auto mean_over_points = [&](const auto& term) {
    double sum = 0;
    double weights = 0;
    for (std::size_t i = first; i + 2 < points_.size(); i += 2) {
      const double weight = std::sqrt(points_[i]);
      sum += weight * term(points_[i], points_[i + 1] / points_.back());
      weights += weight;
    }
    return sum / weights;
  };
  const bool has_two_terms = fit.leading != fit.second;
  if (has_two_terms) {
    const Fit second_alone{fit.leading, fit.second, 0};
    const auto slope = [&](double x, double y) { return (relative(fit, x) - relative(second_alone, x)) / y; };
    const double share = mean_over_points([&](double x, double y) {
                           return slope(x, y) * (1 - relative(second_alone, x) / y);
                         }) /
                         mean_over_points([&](double x, double y) { return slope(x, y) * slope(x, y); });
    fit.share = std::clamp(share, 0.0, max_share);
  }
  const double squares =
      mean_over_points([&](double x, double y) { return std::pow(std::log(relative(fit, x) / y), 2); });
  if (!std::isfinite(squares)) return;
  constexpr double error_of_guess = 0.3;
  const double others = static_cast<double>(points_.size() - first) / 2 - 1;
  const double freedom = others - (has_two_terms ? 1 : 0);
  // A law that is this exact is no accident, unless it is negative just below the observations.
  constexpr double rounding = 1e-4;
  const double floor =
      squares < rounding * rounding && relative(fit, points_[first] / 2) >= 0 ? rounding : noise;
  fit.weight =
      freedom > 0
          ? std::pow(error_of_guess / std::hypot(std::sqrt(squares * others / freedom), floor), freedom)
          : 1;
  fits_.push_back(fit);
}

double Growth::at(double x) const {
  if (x <= points_.end()[-2]) return interpolate(x, points_);
  double mean = 0;
  for (const Fit& fit : fits_) mean += fit.weight * std::log(relative(fit, x));
  return points_.back() * std::exp(mean);
}

double Growth::doubt(double x) const {
  if (points_.back() <= 0 || x <= points_.end()[-2]) return 0;
  const double mean = at(x) / points_.back();
  double variance = 0;
  for (const Fit& fit : fits_) variance += fit.weight * std::pow(std::log(relative(fit, x) / mean), 2);
  return std::sqrt(variance);
}

}  // namespace forerun::scale
