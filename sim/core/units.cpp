#include "core/units.hpp"

#include <fmt/core.h>

#include <array>
#include <span>
#include <string_view>

namespace forerun::inline core {
namespace {

constexpr std::array<std::string_view, 7> decimal{"", "k", "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> binary{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
constexpr std::array<std::string_view, 4> from_nano{"n", "u", "m", ""};

std::string format_with_prefix(double value, double step, std::span<const std::string_view> prefixes,
                               std::string_view unit) {
  constexpr double four_digits = 999.5;
  std::size_t prefix = 0;
  for (; value >= step - 0.5 && prefix + 1 < prefixes.size(); ++prefix) value /= step;
  const auto number = value < four_digits ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
  return fmt::format("{} {}{}", number, prefixes[prefix], unit);
}

}  // namespace

std::string to_string(Seconds time) {
  return time == Seconds() ? "0 s" : format_with_prefix(time.value() * 1e9, 1000, from_nano, "s");
}

std::string to_string(Bytes size) {
  return format_with_prefix(size.value(), 1024, binary, "B");
}

std::string to_string(Frequency rate) {
  return fmt::format("{:.15g} op/s", rate.value());
}

std::string to_string(Bandwidth rate) {
  return format_with_prefix(rate.value(), 1000, decimal, "B/s");
}

std::string to_string(FlopRate rate) {
  return format_with_prefix(rate.value(), 1000, decimal, "FLOP/s");
}

std::string to_string(Watts power) {
  return format_with_prefix(power.value(), 1000, decimal, "W");
}

std::string to_string(Joules energy) {
  return format_with_prefix(energy.value() / 3600, 1000, decimal, "Wh");
}

}  // namespace forerun::inline core
