#include "config/formula.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline config {

CheckedExpression::CheckedExpression(const Node& node, const Declaration& declaration, std::string path,
                                     const Scope& scope, Units units)
    : expression_(node, scope), declaration_(declaration), path_(std::move(path)), where_(node.where) {
  const auto expected_dimension = declaration.dimension;
  const auto& unit_dimensions = expression_.dimensions();
  // A rate of operations and a zero are unambiguous without a unit.
  const bool is_unambiguous = expected_dimension == Dimension::none ||
                              expected_dimension == Dimension::frequency ||
                              (is_constant() && expression_() == 0);
  if (units == Units::needed && unit_dimensions.empty() && !is_unambiguous) {
    throw InputError(where_, path_ + " needs a unit",
                     unit_hint(expected_dimension, parse_number(node.text) ? node.text : "1"));
  }
  const bool has_own_dimension =
      expression_.is_scaled_unit() ||
      (units == Units::needed && expected_dimension != Dimension::none && unit_dimensions.size() == 1);
  // People write GFLOPS for an amount of work as well as for a speed.
  const bool is_flops =
      expected_dimension == Dimension::work && unit_dimensions.contains(Dimension::flop_rate);
  if (has_own_dimension && !unit_dimensions.contains(expected_dimension) && !is_flops) {
    throw InputError(where_,
                     fmt::format("{} takes {}, and this is {}", path_, describe(expected_dimension),
                                 describe(*unit_dimensions.begin())),
                     unit_hint(expected_dimension, "1"));
  }
  if (is_constant()) expression_ = Expression(checked(expression_()));
}

double CheckedExpression::checked(double value) const {
  const auto refuse = [&](const std::string& requirement, const std::string& hint = {}) {
    return Conflict(where_, fmt::format("{} must be {}, and is {:g}", path_, requirement, value), hint);
  };
  if (!std::isfinite(value)) throw refuse("a finite number");
  if (declaration_.type == Declaration::Type::whole) {
    if (std::abs(value - std::round(value)) > 1e-6) throw refuse("a whole number");
    value = std::round(value);
  }
  if (declaration_.dimension == Dimension::data) value = std::round(value);
  constexpr double smallest_divisor = 1e-6;  // A smaller divisor could make a time overflow.
  const auto& [low, high, excludes_low] = declaration_.range;
  if (excludes_low && value <= low) throw refuse(fmt::format("more than {:.10g}", low));
  if (excludes_low && value < smallest_divisor) throw refuse(fmt::format("at least {:g}", smallest_divisor));
  if (value < low) throw refuse(fmt::format("at least {:.10g}", low));
  if (value > high) {
    const bool may_be_percentage =
        declaration_.type == Declaration::Type::number && high <= 10 && value <= 100 * high;
    throw refuse(
        fmt::format("at most {:.10g}", high),
        may_be_percentage ? fmt::format("it is a fraction: write {:g} for {:g}%", value / 100, value) : "");
  }
  return value;
}

}  // namespace forerun::inline config
