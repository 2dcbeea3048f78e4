#include "config/unit_names.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>

#include "core/text.hpp"

namespace forerun::inline config {
namespace {

std::optional<double> time_factor(const std::string& lower) {
  static const std::map<std::string, double> factors{
      {"ps", 1e-12},  {"ns", 1e-9}, {"nsec", 1e-9}, {"us", 1e-6},   {"µs", 1e-6},   {"μs", 1e-6},
      {"usec", 1e-6}, {"ms", 1e-3}, {"msec", 1e-3}, {"s", 1},       {"sec", 1},     {"second", 1},
      {"seconds", 1}, {"min", 60},  {"h", 3600},    {"hour", 3600}, {"hours", 3600}};
  const auto found = factors.find(lower);
  return found == factors.end() ? std::nullopt : std::optional(found->second);
}

// No size or rate is measured in thousandths, so "m" means mega.
std::optional<double> prefix_factor(std::string_view lower) {
  if (lower.empty()) return 1;
  const auto power = std::string_view("kmgtpe").find(lower.front());
  const auto rest = lower.substr(1);
  if (power == std::string_view::npos || (!rest.empty() && rest != "i")) return std::nullopt;
  return std::pow(rest.empty() ? 1000 : 1024, power + 1);
}

struct Stem {
  std::string_view name;
  Dimension plain;
  Dimension per_second;
  double factor;
};

constexpr std::array stems{
    Stem{"bytes", Dimension::data, Dimension::bandwidth, 1},
    Stem{"byte", Dimension::data, Dimension::bandwidth, 1},
    Stem{"bits", Dimension::data, Dimension::bandwidth, 0.125},
    Stem{"bit", Dimension::data, Dimension::bandwidth, 0.125},
    Stem{"flops", Dimension::flop_rate, Dimension::flop_rate, 1},
    Stem{"flop", Dimension::work, Dimension::flop_rate, 1},
    Stem{"iops", Dimension::frequency, Dimension::none, 1},
    Stem{"ops", Dimension::none, Dimension::frequency, 1},
    Stem{"op", Dimension::none, Dimension::frequency, 1},
    Stem{"hz", Dimension::frequency, Dimension::none, 1},
    Stem{"w", Dimension::power, Dimension::none, 1},
};

}  // namespace

std::optional<Unit> find_unit(std::string_view spelling) {
  auto lower = lower_case(spelling);
  if (const auto factor = time_factor(lower)) return Unit{Dimension::time, *factor};

  if (lower.ends_with("/sec")) lower.resize(lower.size() - 2);
  const bool per_second = lower.ends_with("/s") || lower.ends_with("bps");
  if (per_second) lower.resize(lower.size() - 2);
  if (lower.ends_with('b')) {
    // A lower-case b means bits only in a rate, and only if the prefix shows that the case is deliberate, as
    // in Gb/s.
    const bool bits = spelling[lower.size() - 1] == 'b';
    if (bits && (!per_second || (spelling.starts_with(lower) && lower.size() > 1))) return std::nullopt;
    lower += bits ? "it" : "yte";
  }
  for (const auto& stem : stems) {
    if (!lower.ends_with(stem.name)) continue;
    const auto prefix = prefix_factor(std::string_view(lower).substr(0, lower.size() - stem.name.size()));
    const auto dimension = per_second ? stem.per_second : stem.plain;
    if (prefix && dimension != Dimension::none) return Unit{dimension, *prefix * stem.factor};
  }
  return std::nullopt;
}

std::string_view base_unit(Dimension dimension) {
  constexpr std::array units{"", "s", "B", "FLOP", "op/s", "B/s", "FLOP/s", "W"};
  return units.at(static_cast<std::size_t>(dimension));
}

std::string_view describe(Dimension dimension) {
  switch (dimension) {
    case Dimension::time: return "a time";
    case Dimension::data: return "a size";
    case Dimension::work: return "a number of flops";
    case Dimension::frequency: return "a rate of operations";
    case Dimension::bandwidth: return "a bandwidth";
    case Dimension::flop_rate: return "a speed in FLOP/s";
    case Dimension::power: return "a power";
    default: return "a plain number";
  }
}

std::string unit_hint(Dimension dimension, std::string_view number) {
  switch (dimension) {
    case Dimension::time: return fmt::format("write {0} ns, {0} us, {0} ms or {0} s", number);
    case Dimension::data: return fmt::format("write {0} B, {0} MB (decimal) or {0} MiB (binary)", number);
    case Dimension::work: return fmt::format("write {0} FLOP or {0} GFLOP", number);
    case Dimension::frequency: return fmt::format("write {} op/s", number);
    case Dimension::bandwidth: return fmt::format("{0} Gb/s is gigabits, {0} GB/s is gigabytes", number);
    case Dimension::flop_rate: return fmt::format("write {0} GFLOP/s or {0} TFLOP/s", number);
    case Dimension::power: return fmt::format("write {0} W, {0} kW or {0} MW", number);
    default: return {};
  }
}

}  // namespace forerun::inline config
