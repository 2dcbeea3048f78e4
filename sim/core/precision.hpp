// The floating-point formats of GPU arithmetic. Traces store the enumerators' numbers, so new formats go at
// the end.
#pragma once

#include <cstdint>

namespace forerun::inline core {

// `fp16` also covers bfloat16.
enum class Precision : std::uint8_t { unstated, fp64, fp32, tf32, fp16, fp8 };
constexpr int precisions = static_cast<int>(Precision::fp8) + 1;

}  // namespace forerun::inline core
