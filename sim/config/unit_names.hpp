// The units that input may use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace forerun::inline config {

enum class Dimension : std::uint8_t { none, time, data, work, frequency, bandwidth, flop_rate, power };

struct Unit {
  Dimension dimension;
  double factor;  // to base units
};

// Empty for an unknown spelling, and for one such as "gb" that may mean bits or bytes.
std::optional<Unit> find_unit(std::string_view spelling);

// "B/s"
std::string_view base_unit(Dimension dimension);

// "a bandwidth"
std::string_view describe(Dimension dimension);

// How to write `number` with a unit of that dimension.
std::string unit_hint(Dimension dimension, std::string_view number);

}  // namespace forerun::inline config
