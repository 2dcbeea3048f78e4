#include "scale/scaling_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <limits>

namespace forerun::scale {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t max_samples = 48;

// The text that follows a coefficient, as in " / ranks". Each unit of `cost` must reduce the error by a
// third.
struct Factor {
  std::string text;
  double cost = 0;
  bool is_steep = false;  // such a factor is tried only on an amount without noise
};

std::vector<Factor> size_factors(const Grid& grid, int axis) {
  std::vector<Factor> all{{"", 0},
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
  for (int one = 0; one < grid.axes() && grid.axes() > 1; ++one) {
    const auto extent = grid.extent(one);
    // The area of a face across that axis.
    all.push_back({" * " + extent + " / ranks", one == axis ? 0.7 : 1.3});
    all.push_back({" / " + extent, 1.3});
    all.push_back({" * " + extent, 1.5});
    all.push_back({" / ranks / " + extent, 1.3});
  }
  return all;
}

std::vector<Factor> times(const std::vector<Factor>& some, const std::vector<Factor>& others) {
  std::vector<Factor> all = some;
  for (const auto& other : others) {
    for (const auto& one : some) all.push_back({one.text + other.text, one.cost + other.cost, one.is_steep});
  }
  return all;
}

std::vector<Factor> round_factors(const StepContext& context) {
  std::vector<Factor> all;
  for (const auto& counter : context.counters()) {
    for (const int base : {2, 4, 8})
      all.insert(all.end(),
                 {{fmt::format(" / {}^{}", base, counter), 1}, {fmt::format(" * {}^{}", base, counter), 1}});
    all.push_back({fmt::format(" * ({} + 1)", counter), 1.5});
  }
  return all;
}

std::vector<Factor> problem_factors(const Run& run) {
  std::vector<Factor> all;
  for (const auto& [name, value] : run.params) {
    std::vector<Factor> own;
    for (const char* pattern : {" * {0}", " * {0}^2", " * {0}^3", " * sqrt({0})", " * {0}^(2/3)",
                                " * {0} * log2({0})", " * {0}^2 * log2({0})", " * {0}^3 * log2({0})"})
      own.push_back({fmt::format(fmt::runtime(pattern), name), 0.3 + 0.1 * static_cast<double>(own.size())});
    all = all.empty() ? own : times(all, own);
    if (all.size() > own.size()) all.insert(all.end(), own.begin(), own.end());
  }
  return all;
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

  int runs() const { return static_cast<int>(runs_.size()); }

  Line fit(const std::vector<double>& term, bool has_constant, int left_out = none) const {
    double w = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    for (std::size_t i = 0; i < term.size(); ++i) {
      const double weight = samples_[i].point.run == left_out ? 0 : weights_[i];
      w += weight;
      x += weight * term[i];
      y += weight * samples_[i].value;
      xx += weight * term[i] * term[i];
      xy += weight * term[i] * samples_[i].value;
    }
    if (!has_constant) return {0, xy / xx};
    if (w * xx - x * x < 1e-9 * w * xx) return {infinity, infinity};
    const double slope = (w * xy - x * y) / (w * xx - x * x);
    return {(y - slope * x) / w, slope};
  }

  // Returns the root-mean-square error over one run, or over all runs.
  double error(const std::vector<double>& term, Line line, int only = none) const {
    double sum = 0;
    double total = 0;
    for (std::size_t i = 0; i < term.size(); ++i) {
      if (only != none && samples_[i].point.run != only) continue;
      sum += weights_[i] * std::pow(line.constant + line.slope * term[i] - samples_[i].value, 2);
      total += weights_[i] * std::pow(samples_[i].value, 2);
    }
    return sum == 0 ? 0 : std::isfinite(sum / total) ? std::sqrt(sum / total) : infinity;
  }

  // `error_on` takes the run to leave out and to score on. A single run can only be scored on itself.
  template <class ErrorOn>
  double cross_validate(ErrorOn error_on) const {
    if (runs() == 1) return error_on(none);
    double sum = 0;
    for (const int run : runs_) sum += std::pow(error_on(run), 2);
    return std::sqrt(sum / runs());
  }

 private:
  const std::vector<Sample>& samples_;
  std::vector<double> weights_;
  std::set<int> runs_;
};

class ModelSelector {
 public:
  ModelSelector(const std::vector<Sample>& samples, double noise, Evaluator& evaluator)
      : samples_(samples),
        fitter_(samples, evaluator.trace_set().runs),
        noise_(noise),
        evaluator_(evaluator) {}

  const ScalingModel& best() const { return best_; }
  bool can_fit_two_parameters() const { return fitter_.runs() > 2; }

  std::vector<double> values_of(const std::string& text) {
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
    const auto term = values_of("1" + factor.text);
    if (noise_ > 0 && factor.is_steep) return;
    if (noise_ > 0 && grows(term)) cost += growth_cost;
    const double error = fitter_.cross_validate(
        [&](int run) { return fitter_.error(term, fitter_.fit(term, has_constant, run), run); });
    const auto [constant, slope] = fitter_.fit(term, has_constant);
    // Only an exact model may have a negative part, because that could take it below 0 on more ranks.
    if (!can_improve(error, cost) || ((constant < 0 || slope < 0) && !ScalingModel{"", error}.is_exact()))
      return;
    const auto product = number_text(std::abs(slope)) + factor.text;
    const auto sum = fmt::format("({} {} {})", number_text(constant), slope < 0 ? '-' : '+', product);
    take({!has_constant ? product : constant < 0 || slope < 0 ? "max(0, " + sum + ")" : sum, error}, cost);
  }

  // Tries a term with one nonlinear parameter, which is searched for between two bounds.
  template <class Values, class Text>
  void try_nonlinear(Values values_at, Text text_at, std::pair<double, double> bounds, double cost) {
    if (!can_improve(0, cost += second_parameter_cost)) return;
    const auto best_without = [&](int run) {
      const auto squared_error = [&](double number) {
        auto term = values_at(number);
        const Line line = fitter_.fit(term, false, run);
        for (std::size_t i = 0; i < term.size(); ++i) {
          if (samples_[i].point.run == run) term[i] = samples_[i].value / line.slope;
        }
        return std::pow(fitter_.error(term, line), 2);
      };
      return boost::math::tools::brent_find_minima(squared_error, bounds.first, bounds.second, 26).first;
    };
    const double error = fitter_.cross_validate([&](int run) {
      const auto term = values_at(best_without(run));
      return fitter_.error(term, fitter_.fit(term, false, run), run);
    });
    const double number = best_without(none);
    if (noise_ > 0 && grows(values_at(number))) cost += growth_cost;
    if (can_improve(error, cost))
      take({number_text(fitter_.fit(values_at(number), false).slope) + text_at(number), error}, cost);
  }

 private:
  static constexpr double second_parameter_cost = 2.5;
  // Extra cost of a growing term for a noisy amount, which would dominate a large run.
  static constexpr double growth_cost = 1.5;

  bool grows(const std::vector<double>& term) const {
    return term.back() > term.front() && samples_.back().point.round == samples_.front().point.round;
  }

  double score_of(double error, double cost) const {
    constexpr double rounding = 0.003;  // the error from cells that do not divide evenly among ranks
    return (ScalingModel{"", error}.is_exact() ? 1e-7 : error + noise_ + rounding) * std::pow(1.5, cost);
  }

  bool can_improve(double error, double cost) const { return score_of(error, cost) < score_ * (1 - 1e-9); }

  void take(ScalingModel model, double cost) {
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

// Tries the sizes of parts of a block with ghost cells. Along each axis, the size has no factor, the block's
// edge length, or the edge length plus the ghost layer.
void try_ghost_layers(ModelSelector& selector, const Grid& grid, int across) {
  std::vector<std::vector<double>> edges;
  edges.reserve(grid.axes());
  for (int axis = 0; axis < grid.axes(); ++axis)
    edges.push_back(selector.values_of("1 / " + grid.extent(axis)));
  for (int code = 0; code < std::pow(3, grid.axes()); ++code) {
    std::vector<int> kinds;
    for (int rest = code; std::ssize(kinds) < grid.axes(); rest /= 3) kinds.push_back(rest % 3);
    const bool is_face = across != none && kinds[across] == 0 && std::ranges::count(kinds, 0) == 1;
    if (std::ranges::count(kinds, 2) == 0 || (!is_face && std::ranges::count(kinds, 2) < grid.axes()))
      continue;
    const auto values_at = [&](double layer) {
      std::vector<double> values(edges.front().size(), 1);
      for (int axis = 0; axis < grid.axes(); ++axis) {
        for (std::size_t i = 0; i < values.size() && kinds[axis] > 0; ++i)
          values[i] *= edges[axis][i] + (kinds[axis] == 2 ? layer : 0);
      }
      return values;
    };
    const auto text_at = [&](double layer) {
      std::string text;
      for (int axis = 0; axis < grid.axes(); ++axis) {
        if (kinds[axis] == 1) text += " / " + grid.extent(axis);
        if (kinds[axis] == 2) text += fmt::format(" * (1 / {} + {})", grid.extent(axis), number_text(layer));
      }
      return text;
    };
    selector.try_nonlinear(values_at, text_at, {0, 2}, is_face ? 0 : 1.5);
  }
}

}  // namespace

std::string number_text(double value) {
  const double whole = std::round(value);
  if (std::abs(value - whole) <= 1e-9 * std::abs(value) && std::abs(whole) < 1e15)
    return fmt::format("{:.0f}", whole);
  return fmt::format("{:.5g}", value);
}

ScalingModel fit_scaling_model(std::vector<Sample> samples, const StepContext& context, double noise,
                               Evaluator& evaluator) {
  if (std::ranges::all_of(samples, [](const Sample& sample) { return sample.value == 0; })) return {"0"};
  const std::size_t step = 1 + samples.size() / max_samples;
  std::erase_if(samples, [&](const Sample& sample) {
    return sample.point.round != samples.front().point.round && (&sample - samples.data()) % step != 0;
  });

  const TraceSet& trace_set = evaluator.trace_set();
  ModelSelector selector(samples, noise, evaluator);
  const auto sizes =
      times(size_factors(trace_set.grid, context.axis), problem_factors(trace_set.runs.back()));
  const auto factors = times(sizes, round_factors(context));
  for (const auto& factor : factors) selector.try_factor(factor, false);
  if (!selector.can_fit_two_parameters()) return selector.best();
  for (const auto& factor : factors) selector.try_factor(factor, true);
  if (trace_set.grid.axes() > 1) try_ghost_layers(selector, trace_set.grid, context.axis);
  const auto powers_at = [ranks = selector.values_of("ranks")](double exponent) {
    auto powers = ranks;
    for (double& power : powers) power = std::pow(power, exponent);
    return powers;
  };
  selector.try_nonlinear(
      powers_at, [](double exponent) { return fmt::format(" * ranks^({:.3f})", exponent); }, {-2, 1}, 0.8);
  return selector.best();
}

}  // namespace forerun::scale
