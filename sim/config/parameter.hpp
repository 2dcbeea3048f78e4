// Declarations of input parameters. A parameter is declared once, and its parsing, its errors and its entry
// in `forerun models` all follow from the declaration.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "config/node.hpp"
#include "config/unit_names.hpp"
#include "core/units.hpp"

namespace forerun::inline config {

struct Range {
  double low = 0;
  double high = 1e30;
  bool excludes_low = false;
};

constexpr Range positive{.excludes_low = true};
constexpr Range positive_fraction{.high = 1, .excludes_low = true};
constexpr Range any_sign{.low = -1e30};

// A parameter without a default value has one of these markers.
constexpr std::string_view required = "(required)";
constexpr std::string_view no_default;

struct Declaration {
  enum class Type : std::uint8_t { number, whole, flag, text, tree };

  std::string_view name;  // dotted when nested, as in "link.bandwidth"
  std::string_view fallback;
  std::string_view help;
  Type type;
  Dimension dimension;
  Range range;
  std::string_view choices;  // the allowed words of a text, separated by spaces
};

// T is a quantity, double, int, bool, std::string, or Node for a subtree that the caller parses.
template <class T>
struct Parameter : Declaration {
  constexpr Parameter(std::string_view key, std::string_view default_text, std::string_view meaning,
                      Range allowed = {})
      : Declaration{key, default_text, meaning, type_of(), dimension_of(), narrow_to_type(allowed), {}} {}

  constexpr Parameter(std::string_view key, std::string_view default_text, std::string_view meaning,
                      std::string_view one_of)
      : Declaration{key, default_text, meaning, Type::text, Dimension::none, {}, one_of} {}

 private:
  static constexpr Type type_of() {
    if (std::is_same_v<T, int>) return Type::whole;
    if (std::is_same_v<T, bool>) return Type::flag;
    if (std::is_same_v<T, std::string>) return Type::text;
    return std::is_same_v<T, Node> ? Type::tree : Type::number;
  }

  static constexpr Dimension dimension_of() {
    if (std::is_same_v<T, Seconds>) return Dimension::time;
    if (std::is_same_v<T, Bytes>) return Dimension::data;
    if (std::is_same_v<T, Flops>) return Dimension::work;
    if (std::is_same_v<T, Frequency>) return Dimension::frequency;
    if (std::is_same_v<T, Watts>) return Dimension::power;
    if (std::is_same_v<T, Bandwidth>) return Dimension::bandwidth;
    return std::is_same_v<T, FlopRate> ? Dimension::flop_rate : Dimension::none;
  }

  // Narrows the range, so that a size fits a file offset and a whole number fits an int.
  static constexpr Range narrow_to_type(Range allowed) {
    constexpr double max_int = std::numeric_limits<int>::max();
    const double largest = std::is_same_v<T, int> ? max_int : std::is_same_v<T, Bytes> ? 1e18 : allowed.high;
    if (allowed.high > largest) allowed.high = largest;
    if (std::is_same_v<T, int> && allowed.low < -largest) allowed.low = -largest;
    return allowed;
  }
};

// The parameters of one model, and their place in the input.
struct Schema {
  std::string_view name;
  std::string_view place;
  std::string_view summary;
  std::vector<Declaration> parameters;
};

}  // namespace forerun::inline config
