// The formats of a GPU's arithmetic. Traces store their numbers, so new ones go at the end.
#pragma once

#include <cstdint>

namespace forerun::inline core {

// Half precision stands for bfloat16 too.
enum class Precision : std::uint8_t { unstated, fp64, fp32, tf32, fp16, fp8 };
constexpr int precisions = static_cast<int>(Precision::fp8) + 1;

}  // namespace forerun::inline core
