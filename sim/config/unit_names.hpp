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

// Returns nothing for an unknown spelling, and for a spelling such as "gb" that may mean bits or bytes.
std::optional<Unit> find_unit(std::string_view spelling);

// Returns the base unit, such as "B/s".
std::string_view base_unit(Dimension dimension);

// Returns a phrase for messages, such as "a bandwidth".
std::string_view describe(Dimension dimension);

// Returns a hint that shows `number` with units of that dimension.
std::string unit_hint(Dimension dimension, std::string_view number);

}  // namespace forerun::inline config
