#include "scale/rules/scaling_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <limits>

namespace forerun::scale {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t target_sample_count = 48;

// A candidate term of a scaling model. `text` follows the coefficient, as in " / ranks". `cost` penalises
// complexity: to be chosen, a term must reduce the error by a third for each extra unit of cost.
struct Factor {
  std::string text;
  double cost = 0;
  bool is_steep = false;  // It grows so fast that it is tried only on samples without noise.
};

// Returns the candidate factors in the number of ranks and in the extents of the grid.
std::vector<Factor> rank_and_grid_factors(const Grid& grid, int axis) {
  std::vector<Factor> candidates{{"", 0},
                                 {" / ranks", 0.8},
                                 {" * ranks", 1},
                                 {" / sqrt(ranks)", 1},
                                 {" / ranks^(2/3)", 1},
                                 {" / cbrt(ranks)", 1.2},
                                 {" / ranks^2", 1.2},
                                 {" * log2(2 * ranks)", 1.6},
                                 {" * log2(ranks)", 1.4},
                                 {" * sqrt(ranks)", 1.4},
                                 {" * cbrt(ranks)", 1.6},
                                 {" * ranks^(2/3)", 1.8},
                                 {" / ranks^1.5", 1.4},
                                 {" / ranks^(4/3)", 2},
                                 {" / ranks^(1/4)", 2},
                                 {" / ranks^(3/4)", 2},
                                 {" * (ranks - 1)", 1.4},
                                 {" / max(1, ranks - 1)", 1.4},
                                 {" * log2(ranks) / ranks", 2},
                                 {" * ranks * log2(ranks)", 2.5, true},
                                 {" * ranks^2", 2.5, true}};
  for (int grid_axis = 0; grid_axis < grid.axes() && grid.axes() > 1; ++grid_axis) {
    const auto extent = grid.extent(grid_axis);
    // The area of a face across that axis.
    candidates.push_back({" * " + extent + " / ranks", grid_axis == axis ? 0.7 : 1.3});
    candidates.push_back({" / " + extent, 1.3});
    candidates.push_back({" * " + extent, 1.5});
    candidates.push_back({" / ranks / " + extent, 1.3});
  }
  return candidates;
}

// Returns the left factors, followed by the product of each left factor with each right factor.
std::vector<Factor> with_products(const std::vector<Factor>& left, const std::vector<Factor>& right) {
  std::vector<Factor> candidates = left;
  for (const auto& right_factor : right) {
    for (const auto& left_factor : left)
      candidates.push_back(
          {left_factor.text + right_factor.text, left_factor.cost + right_factor.cost, left_factor.is_steep});
  }
  return candidates;
}

// Returns the candidate factors in the counters of the enclosing loops.
std::vector<Factor> iteration_factors(const StepContext& context) {
  std::vector<Factor> candidates;
  for (const auto& counter : context.counters()) {
    for (const int base : {2, 4, 8})
      candidates.insert(candidates.end(), {{fmt::format(" / {}^{}", base, counter), 1},
                                           {fmt::format(" * {}^{}", base, counter), 1}});
    candidates.push_back({fmt::format(" * ({} + 1)", counter), 1.5});
  }
  return candidates;
}

// Returns the candidate factors in the parameters that give the problem size.
std::vector<Factor> problem_size_factors(const Run& run) {
  std::vector<Factor> candidates;
  for (const auto& [name, value] : run.params) {
    std::vector<Factor> param_factors;
    for (const char* pattern : {" * {0}", " * {0}^2", " * {0}^3", " * sqrt({0})", " * {0}^(2/3)",
                                " * {0} * log2({0})", " * {0}^2 * log2({0})", " * {0}^3 * log2({0})"})
      param_factors.push_back(
          {fmt::format(fmt::runtime(pattern), name), 0.3 + 0.1 * static_cast<double>(param_factors.size())});
    candidates = candidates.empty() ? param_factors : with_products(candidates, param_factors);
    // From the second parameter on, the parameter is also tried alone.
    if (candidates.size() > param_factors.size())
      candidates.insert(candidates.end(), param_factors.begin(), param_factors.end());
  }
  return candidates;
}

struct Line {
  double constant = 0;
  double slope = 0;
};

// Fits samples to a term by least squares on their relative errors. Larger runs have more weight.
class LineFitter {
 public:
  LineFitter(const std::vector<Sample>& samples, const Runs& runs) : samples_(samples) {
    const double largest = std::ranges::max(samples, {}, &Sample::value).value;
    for (const auto& [point, value] : samples) {
      weights_.push_back(std::sqrt(runs[point.run].ranks()) / std::pow(value > 0 ? value : largest, 2));
      runs_.insert(point.run);
    }
  }

  int run_count() const { return static_cast<int>(runs_.size()); }

  Line fit(const std::vector<double>& term, bool has_constant, int left_out = none) const {
    double sum_w = 0;
    double sum_x = 0;
    double sum_y = 0;
    double sum_xx = 0;
    double sum_xy = 0;
    for (std::size_t i = 0; i < term.size(); ++i) {
      const double weight = samples_[i].point.run == left_out ? 0 : weights_[i];
      sum_w += weight;
      sum_x += weight * term[i];
      sum_y += weight * samples_[i].value;
      sum_xx += weight * term[i] * term[i];
      sum_xy += weight * term[i] * samples_[i].value;
    }
    if (!has_constant) return {0, sum_xy / sum_xx};
    if (sum_w * sum_xx - sum_x * sum_x < 1e-9 * sum_w * sum_xx) return {infinity, infinity};
    const double slope = (sum_w * sum_xy - sum_x * sum_y) / (sum_w * sum_xx - sum_x * sum_x);
    return {(sum_y - slope * sum_x) / sum_w, slope};
  }

  // Returns the root-mean-square error over one run, or over all runs.
  double error(const std::vector<double>& term, Line line, int only_run = none) const {
    double sum = 0;
    double total = 0;
    for (std::size_t i = 0; i < term.size(); ++i) {
      if (only_run != none && samples_[i].point.run != only_run) continue;
      sum += weights_[i] * std::pow(line.constant + line.slope * term[i] - samples_[i].value, 2);
      total += weights_[i] * std::pow(samples_[i].value, 2);
    }
    return sum == 0 ? 0 : std::isfinite(sum / total) ? std::sqrt(sum / total) : infinity;
  }

  // Returns the root-mean-square error of leave-one-run-out cross-validation. `error_on(run)` fits without
  // that run and returns the error on that run. If there is only one run, it is used for both.
  template <class ErrorOn>
  double cross_validate(ErrorOn error_on) const {
    if (run_count() == 1) return error_on(none);
    double sum = 0;
    for (const int run : runs_) sum += std::pow(error_on(run), 2);
    return std::sqrt(sum / run_count());
  }

 private:
  const std::vector<Sample>& samples_;
  std::vector<double> weights_;
  std::set<int> runs_;
};

// Tries candidate models on the samples, and keeps the model with the lowest score.
class ModelSelector {
 public:
  ModelSelector(const std::vector<Sample>& samples, double noise, Evaluator& evaluator)
      : samples_(samples),
        fitter_(samples, evaluator.trace_set().runs),
        noise_(noise),
        evaluator_(evaluator) {}

  const ScalingModel& best() const { return best_; }
  bool can_fit_two_parameters() const { return fitter_.run_count() > 2; }

  std::vector<double> evaluate_at_samples(const std::string& text) {
    const Expression& expression = evaluator_[text];
    std::vector<double> values;
    for (const auto& sample : samples_) {
      evaluator_.move_to(sample.point);
      values.push_back(expression());
    }
    return values;
  }

  void try_factor(const Factor& factor, bool has_constant) {
    double cost = factor.cost + (has_constant ? second_parameter_cost : 0);
    if (!can_improve(0, cost)) return;
    const auto term = evaluate_at_samples("1" + factor.text);
    if (noise_ > 0 && factor.is_steep) return;
    if (noise_ > 0 && grows(term)) cost += growth_cost;
    const double error = fitter_.cross_validate(
        [&](int run) { return fitter_.error(term, fitter_.fit(term, has_constant, run), run); });
    const auto [constant, slope] = fitter_.fit(term, has_constant);
    // Only an exact model may have a negative constant or slope, because such a model could predict a
    // negative value on more ranks.
    if (!can_improve(error, cost) || ((constant < 0 || slope < 0) && !ScalingModel{"", error}.is_exact()))
      return;
    const auto product = number_text(std::abs(slope)) + factor.text;
    const auto sum = fmt::format("({} {} {})", number_text(constant), slope < 0 ? '-' : '+', product);
    set_best({!has_constant               ? product
              : constant < 0 || slope < 0 ? "max(0, " + sum + ")"
                                          : sum,
              error},
             cost);
  }

  // Tries a term with one nonlinear parameter, which is searched for between two bounds.
  template <class Values, class Text>
  void try_nonlinear(Values term_for_parameter, Text text_for_parameter, std::pair<double, double> bounds,
                     double cost) {
    if (!can_improve(0, cost += second_parameter_cost)) return;
    const auto fit_without_run = [&](int run) {
      const auto squared_error = [&](double parameter) {
        auto term = term_for_parameter(parameter);
        const Line line = fitter_.fit(term, false, run);
        // The residuals of the left-out run are made zero, so that it does not affect the search.
        for (std::size_t i = 0; i < term.size(); ++i) {
          if (samples_[i].point.run == run) term[i] = samples_[i].value / line.slope;
        }
        return std::pow(fitter_.error(term, line), 2);
      };
      constexpr int precision_bits = 26;
      return boost::math::tools::brent_find_minima(squared_error, bounds.first, bounds.second, precision_bits)
          .first;
    };
    const double error = fitter_.cross_validate([&](int run) {
      const auto term = term_for_parameter(fit_without_run(run));
      return fitter_.error(term, fitter_.fit(term, false, run), run);
    });
    const double parameter = fit_without_run(none);
    if (noise_ > 0 && grows(term_for_parameter(parameter))) cost += growth_cost;
    if (can_improve(error, cost))
      set_best({number_text(fitter_.fit(term_for_parameter(parameter), false).slope) +
                    text_for_parameter(parameter),
                error},
               cost);
  }

 private:
  static constexpr double penalty_per_cost = 1.5;  // each unit of cost multiplies the score by this
  static constexpr double second_parameter_cost = 2.5;
  // The extra cost of a growing term when the samples are noisy. A wrongly chosen growing term would dominate
  // the prediction for a large run.
  static constexpr double growth_cost = 1.5;

  // Whether the term is larger in the largest run than in the smallest. Growth across iterations does not
  // count.
  bool grows(const std::vector<double>& term) const {
    return term.back() > term.front() && samples_.back().point.iteration == samples_.front().point.iteration;
  }

  double score_of(double error, double cost) const {
    constexpr double rounding = 0.003;  // the error from cells that do not divide evenly among ranks
    return (ScalingModel{"", error}.is_exact() ? 1e-7 : error + noise_ + rounding) *
           std::pow(penalty_per_cost, cost);
  }

  bool can_improve(double error, double cost) const { return score_of(error, cost) < score_ * (1 - 1e-9); }

  void set_best(ScalingModel model, double cost) {
    score_ = score_of(model.error, cost);
    best_ = std::move(model);
  }

  const std::vector<Sample>& samples_;
  LineFitter fitter_;
  double noise_;
  Evaluator& evaluator_;
  ScalingModel best_{"0", infinity};
  double score_ = infinity;
};

// The factor that one grid axis contributes to the face area or the volume of a rank's subdomain.
enum AxisFactor : std::uint8_t { no_factor, edge_only, edge_with_ghosts, axis_factor_count };

// Tries models of the face area or the volume of a rank's subdomain, including ghost cells. Each axis
// contributes no factor, the edge length, or the edge length plus the ghost layer.
void try_ghost_layers(ModelSelector& selector, const Grid& grid, int message_axis) {
  std::vector<std::vector<double>> edges;
  edges.reserve(grid.axes());
  for (int axis = 0; axis < grid.axes(); ++axis)
    edges.push_back(selector.evaluate_at_samples("1 / " + grid.extent(axis)));
  for (int combination = 0; combination < std::pow(int{axis_factor_count}, grid.axes()); ++combination) {
    std::vector<int> axis_factors;
    for (int rest = combination; std::ssize(axis_factors) < grid.axes(); rest /= axis_factor_count)
      axis_factors.push_back(rest % axis_factor_count);
    const bool is_face = message_axis != none && axis_factors[message_axis] == no_factor &&
                         std::ranges::count(axis_factors, int{no_factor}) == 1;
    const auto axes_with_ghosts = std::ranges::count(axis_factors, int{edge_with_ghosts});
    // Only the face of the message with some ghost cells is tried, or the volume with ghost cells on all
    // axes.
    if (axes_with_ghosts == 0 || (!is_face && axes_with_ghosts < grid.axes())) continue;
    const auto term_for_parameter = [&](double layer) {
      std::vector<double> values(edges.front().size(), 1);
      for (int axis = 0; axis < grid.axes(); ++axis) {
        for (std::size_t i = 0; i < values.size() && axis_factors[axis] != no_factor; ++i)
          values[i] *= edges[axis][i] + (axis_factors[axis] == edge_with_ghosts ? layer : 0);
      }
      return values;
    };
    const auto text_for_parameter = [&](double layer) {
      std::string text;
      for (int axis = 0; axis < grid.axes(); ++axis) {
        if (axis_factors[axis] == edge_only) text += " / " + grid.extent(axis);
        if (axis_factors[axis] == edge_with_ghosts)
          text += fmt::format(" * (1 / {} + {})", grid.extent(axis), number_text(layer));
      }
      return text;
    };
    selector.try_nonlinear(term_for_parameter, text_for_parameter, {0, 2}, is_face ? 0 : 1.5);
  }
}

}  // namespace

ScalingModel fit_scaling_model(std::vector<Sample> samples, const StepContext& context, double noise,
                               Evaluator& evaluator) {
  if (std::ranges::all_of(samples, [](const Sample& sample) { return sample.value == 0; })) return {"0"};
  // Many samples are thinned out, but every sample of the first iteration stays.
  const std::size_t stride = 1 + samples.size() / target_sample_count;
  std::erase_if(samples, [&](const Sample& sample) {
    return sample.point.iteration != samples.front().point.iteration &&
           (&sample - samples.data()) % stride != 0;
  });

  const TraceSet& trace_set = evaluator.trace_set();
  ModelSelector selector(samples, noise, evaluator);
  const auto sizes = with_products(rank_and_grid_factors(trace_set.grid, context.axis),
                                   problem_size_factors(trace_set.runs.back()));
  const auto factors = with_products(sizes, iteration_factors(context));
  for (const auto& factor : factors) selector.try_factor(factor, false);
  if (!selector.can_fit_two_parameters()) return selector.best();
  for (const auto& factor : factors) selector.try_factor(factor, true);
  if (trace_set.grid.axes() > 1) try_ghost_layers(selector, trace_set.grid, context.axis);
  const auto powers_at = [ranks = selector.evaluate_at_samples("ranks")](double exponent) {
    auto powers = ranks;
    for (double& power : powers) power = std::pow(power, exponent);
    return powers;
  };
  selector.try_nonlinear(
      powers_at, [](double exponent) { return fmt::format(" * ranks^({:.3f})", exponent); }, {-2, 1}, 0.8);
  return selector.best();
}

}  // namespace forerun::scale
