// Random numbers that depend only on their seed, so that runs are reproducible on every system.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace forerun::inline core {

// This is the finalising step of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
  return value ^ (value >> 31U);
}

// Hashes several numbers into one key.
template <class... More>
constexpr std::uint64_t key_of(std::uint64_t key, More... more) {
  ((key = mix(key + 0x9E3779B97F4A7C15U) + static_cast<std::uint64_t>(more)), ...);
  return mix(key);
}

// The state is only eight bytes, because every rank has its own generator.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed + step) + stream)) {}

  // Returns a number in [0, 1).
  double uniform() { return static_cast<double>(mix(state_ += step) >> 11U) * 0x1p-53; }

  int below(int limit) { return static_cast<int>(uniform() * limit); }

  // `advance(distance_from(earlier))` skips as many numbers as were drawn since the state `earlier`.
  std::uint64_t distance_from(Random earlier) const { return state_ - earlier.state_; }
  void advance(std::uint64_t distance) { state_ += distance; }
  bool operator==(const Random&) const = default;

  // Returns a log-normal factor with mean 1 and the given standard deviation.
  double factor(double deviation) {
    if (deviation == 0) return 1;
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    const double normal = radius * std::cos(2 * std::numbers::pi * uniform());
    const double variance = std::log1p(deviation * deviation);
    return std::exp(std::sqrt(variance) * normal - variance / 2);
  }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15U;
  std::uint64_t state_;
};

}  // namespace forerun::inline core
