#include "study/search/surrogate.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace forerun::study {
namespace {

constexpr double first_noise = 1e-4;
constexpr std::size_t max_for_tuning = 120;

double expected_improvement(double gain, double deviation) {
  const double z = gain / deviation;
  return gain * std::erfc(-z / std::numbers::sqrt2) / 2 +
         deviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
}

}  // namespace

// The Gaussian process conditioned on the samples, with maximum-likelihood mean and amplitude.
class Surrogate::Fit {
 public:
  Fit(const Surrogate& model, const std::vector<Sample>& samples) {
    const auto size = std::ssize(samples);
    Eigen::MatrixXd covariance(size, size);
    Eigen::VectorXd merits(size);
    for (Eigen::Index row = 0; row < size; ++row) {
      merits[row] = samples[row].merit;
      for (Eigen::Index column = 0; column < row; ++column)
        covariance(row, column) = model.correlation(samples[row].steps, samples[column].steps);
      covariance(row, row) = 1 + model.scales_.back();
    }
    factor.compute(covariance);
    level = merits.mean();
    whitened = factor.matrixL().solve((merits.array() - level).matrix());
    variance = std::max(whitened.squaredNorm() / static_cast<double>(size), 1e-12);
  }

  double log_likelihood() const {
    if (factor.info() != Eigen::Success) return -HUGE_VAL;
    return -factor.matrixLLT().diagonal().array().log().sum() -
           std::log(variance) * static_cast<double>(whitened.size()) / 2;
  }

  Eigen::LLT<Eigen::MatrixXd> factor;
  Eigen::VectorXd whitened;
  double level = 0;
  double variance = 0;
};

Surrogate::Surrogate(std::vector<Extent> axes) : axes_(std::move(axes)), scales_(axes_.size(), 1) {
  scales_.push_back(first_noise);
}

double Surrogate::correlation(const Steps& a, const Steps& b) const {
  double squares = 0;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (a[axis] == b[axis]) continue;
    const auto& [steps, is_ordered] = axes_[axis];
    const double separation = is_ordered ? (static_cast<double>(a[axis]) - static_cast<double>(b[axis])) /
                                               static_cast<double>(steps - 1)
                                         : 1;
    squares += separation * separation / (scales_[axis] * scales_[axis]);
  }
  const double distance = std::sqrt(5 * squares);
  return (1 + distance + distance * distance / 3) * std::exp(-distance);
}

// Does one pass of coordinate ascent. The scales carry over between batches, so they converge during the
// search.
void Surrogate::tune(const std::vector<Sample>& samples) {
  std::vector<Sample> subset;
  const auto count = std::min(samples.size(), max_for_tuning);
  subset.reserve(count);
  for (std::size_t i = 0; i < count; ++i) subset.push_back(samples[i * samples.size() / count]);
  double best = Fit(*this, subset).log_likelihood();
  for (auto& scale : scales_) {
    const bool is_noise = &scale == &scales_.back();
    for (const double factor : {2.0, 0.5}) {
      const double before = scale;
      scale =
          is_noise ? std::clamp(scale * factor * factor, 1e-6, 0.1) : std::clamp(scale * factor, 0.06, 16.0);
      if (const double likelihood = Fit(*this, subset).log_likelihood(); likelihood > best) {
        best = likelihood;
        break;
      }
      scale = before;
    }
  }
}

std::vector<std::size_t> Surrogate::pick(const std::vector<Sample>& samples, double to_beat,
                                         const std::vector<Steps>& candidates, std::size_t count) {
  tune(samples);
  const Fit fit(*this, samples);
  count = std::min(count, candidates.size());
  const auto sample_count = std::ssize(samples);
  const auto size = std::ssize(candidates);

  // The matrix has one column per candidate, with one row per sample followed by one row per pick.
  Eigen::MatrixXd explained = Eigen::MatrixXd::Zero(sample_count + static_cast<Eigen::Index>(count), size);
  for (Eigen::Index column = 0; column < size; ++column) {
    for (Eigen::Index row = 0; row < sample_count; ++row)
      explained(row, column) = correlation(samples[row].steps, candidates[column]);
  }
  fit.factor.matrixL().solveInPlace(explained.topRows(sample_count));
  Eigen::VectorXd means(size);
  for (Eigen::Index column = 0; column < size; ++column)
    means[column] = fit.level + explained.col(column).head(sample_count).dot(fit.whitened);
  const auto unexplained = [&](Eigen::Index column) {
    return std::max(1 - explained.col(column).squaredNorm(), 1e-12);
  };

  std::vector<std::size_t> picks;
  while (picks.size() < count) {
    std::tuple<double, double, Eigen::Index> best{-HUGE_VAL, 0, 0};
    for (Eigen::Index column = 0; column < size; ++column) {
      if (std::ranges::count(picks, column) > 0) continue;
      const double improvement =
          expected_improvement(means[column] - to_beat, std::sqrt(fit.variance * unexplained(column)));
      best = std::max(best, {improvement, means[column], column});
    }
    const auto chosen = std::get<Eigen::Index>(best);
    const Eigen::VectorXd chosen_column = explained.col(chosen);
    const double deviation = std::sqrt(unexplained(chosen) + scales_.back());
    for (Eigen::Index column = 0; column < size; ++column) {
      explained(sample_count + std::ssize(picks), column) =
          (correlation(candidates[chosen], candidates[column]) - chosen_column.dot(explained.col(column))) /
          deviation;
    }
    to_beat = std::max(to_beat, means[chosen]);
    picks.push_back(chosen);
  }
  return picks;
}

}  // namespace forerun::study
