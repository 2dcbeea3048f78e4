// Quantities carry their dimension in their type, so that bytes cannot be added to seconds.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

namespace forerun::inline core {

// A value in base units. The arguments are the exponents of seconds, bytes, flops and joules.
template <int Time, int Data, int Work, int Energy = 0>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(double value) : value_(value) {}

  static constexpr Quantity infinite() { return Quantity(std::numeric_limits<double>::infinity()); }
  constexpr double value() const { return value_; }

  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  constexpr Quantity operator+(Quantity other) const { return Quantity(value_ + other.value_); }
  constexpr Quantity operator-(Quantity other) const { return Quantity(value_ - other.value_); }
  constexpr Quantity operator*(double factor) const { return Quantity(value_ * factor); }
  constexpr Quantity operator/(double divisor) const { return Quantity(value_ / divisor); }
  constexpr double operator/(Quantity other) const { return value_ / other.value_; }

  // The comparisons are written out because GCC compiles a defaulted <=> on doubles to several branches.
  constexpr bool operator==(const Quantity& other) const = default;
  constexpr bool operator<(Quantity other) const { return value_ < other.value_; }
  constexpr bool operator>(Quantity other) const { return value_ > other.value_; }
  constexpr bool operator<=(Quantity other) const { return value_ <= other.value_; }
  constexpr bool operator>=(Quantity other) const { return value_ >= other.value_; }

 private:
  double value_ = 0;
};

template <int T1, int D1, int W1, int E1, int T2, int D2, int W2, int E2>
constexpr auto operator*(Quantity<T1, D1, W1, E1> a, Quantity<T2, D2, W2, E2> b) {
  return Quantity<T1 + T2, D1 + D2, W1 + W2, E1 + E2>(a.value() * b.value());
}

template <int T1, int D1, int W1, int E1, int T2, int D2, int W2, int E2>
constexpr auto operator/(Quantity<T1, D1, W1, E1> a, Quantity<T2, D2, W2, E2> b) {
  return Quantity<T1 - T2, D1 - D2, W1 - W2, E1 - E2>(a.value() / b.value());
}

using Seconds = Quantity<1, 0, 0>;
using Bytes = Quantity<0, 1, 0>;
using Flops = Quantity<0, 0, 1>;
using Frequency = Quantity<-1, 0, 0>;
using Bandwidth = Quantity<-1, 1, 0>;
using FlopRate = Quantity<-1, 0, 1>;
using Joules = Quantity<0, 0, 0, 1>;
using Watts = Quantity<-1, 0, 0, 1>;

// These conversions serve integer arithmetic on file offsets.
constexpr Bytes to_bytes(std::int64_t count) {
  return Bytes(static_cast<double>(count));
}

constexpr std::int64_t byte_count(Bytes bytes) {
  return static_cast<std::int64_t>(bytes.value());
}

// These functions print three significant digits and a scaled unit, as in "28.4 ms". Input files accept such
// text.
std::string to_string(Seconds time);
std::string to_string(Bytes size);
std::string to_string(Frequency rate);
std::string to_string(Bandwidth rate);
std::string to_string(FlopRate rate);
std::string to_string(Watts power);

// Energy is printed in watt-hours, the unit in which it is billed.
std::string to_string(Joules energy);

}  // namespace forerun::inline core
