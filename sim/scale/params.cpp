#include "scale/params.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/statistics/linear_regression.hpp>
#include <cmath>

#include "core/error.hpp"

namespace forerun::scale {
namespace {

std::vector<double> logarithms_of(const Runs& runs, const std::string& name) {
  std::vector<double> values;
  for (const Run& run : runs) values.push_back(std::log(name == "ranks" ? run.ranks() : run.params.at(name)));
  return values;
}

bool is_constant(const std::vector<double>& values) {
  return std::ranges::min(values) == std::ranges::max(values);
}

// Returns whether `y` is within 5% of a power of `x` in every run.
bool follows(const std::vector<double>& x, const std::vector<double>& y) {
  const auto [intercept, slope] = boost::math::statistics::simple_ordinary_least_squares(x, y);
  double largest = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    largest = std::max(largest, std::abs(intercept + slope * x[i] - y[i]));
  return largest < 0.05;
}

}  // namespace

std::optional<std::string> constant_param(const Runs& runs) {
  for (const auto& [name, value] : runs.back().params) {
    if (is_constant(logarithms_of(runs, name))) return name;
  }
  return std::nullopt;
}

void require_separable_params(const Runs& runs) {
  std::vector<std::string> varied{"ranks"};
  for (const auto& [name, value] : runs.back().params) {
    if (name == constant_param(runs)) continue;
    const auto values = logarithms_of(runs, name);
    if (is_constant(values))
      throw InputError(
          {},
          fmt::format("--param {} and {} each have one value, but only one can be the amount of data",
                      constant_param(runs).value(), name),
          "leave the other out, or add a trace with another value of it");
    for (const auto& other : varied) {
      if (follows(logarithms_of(runs, other), values))
        throw InputError(
            {},
            fmt::format("--param {} changes in step with {}, so the traces cannot tell their effects apart",
                        name, other),
            fmt::format("add a trace in which only {0} differs from another trace, or leave {0} out to "
                        "follow the traces' own scaling",
                        name));
    }
    varied.push_back(name);
  }
}

}  // namespace forerun::scale
