// Turns a member of an operation into 64 bits for hashing.
#pragma once

#include <bit>
#include <ranges>

#include "core/random.hpp"
#include "ops/field.hpp"

namespace forerun::inline ops {

template <class T>
std::uint64_t bits_of(const T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return std::bit_cast<std::uintptr_t>(value);
  } else if constexpr (std::is_same_v<T, RecorderOnly>) {
    return 0;
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<std::uint32_t>(value);
  } else if constexpr (requires { value.value(); }) {
    return std::bit_cast<std::uint64_t>(value.value());
  } else if constexpr (std::ranges::range<T>) {
    std::uint64_t combined = 0;
    for (const auto& item : value) combined = key_of(combined, bits_of(item));
    return combined;
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

// Hashes any such values into one key.
std::uint64_t hash_values(const auto&... values) {
  return key_of(0, bits_of(values)...);
}

}  // namespace forerun::inline ops
