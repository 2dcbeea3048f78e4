#include "model/gpu/roofline.hpp"

#include <algorithm>

namespace forerun::model {
namespace {

// Returns the time of arithmetic on the target GPU divided by its time on the recorded GPU.
// A GPU that lacks a precision uses the next wider one. If either GPU has no rates by precision, only their
// base speeds are compared.
double arithmetic_time_ratio(Precision kernel_precision, const GpuRates& recorded_gpu,
                             const GpuRates& target_gpu) {
  const auto precision = kernel_precision == Precision::unstated ? Precision::fp32 : kernel_precision;
  if (recorded_gpu.rated(precision) == Precision::unstated ||
      target_gpu.rated(precision) == Precision::unstated)
    return recorded_gpu.speed / target_gpu.speed;
  return recorded_gpu.speed_at(precision) / target_gpu.speed_at(precision);
}

}  // namespace

KernelTime predict_kernel_time(const op::Kernel& kernel, const GpuSpec& gpu) {
  if (kernel.is_recorded) return {.stated = kernel.time, .busy = kernel.time};
  const Seconds arithmetic = kernel.flops / gpu.rates().speed_at(kernel.precision) /
                             gpu.arithmetic_efficiency.at(static_cast<std::size_t>(kernel.precision));
  const Seconds memory = kernel.memory / gpu.memory_bandwidth / gpu.memory_efficiency;
  return {has_known_work(kernel) ? gpu.ramp : Seconds(), kernel.time, arithmetic, memory,
          kernel.time + std::max(arithmetic, memory)};
}

KernelTime rescale_kernel_time(const op::Kernel& kernel, const GpuRates& recorded_gpu,
                               const GpuRates& target_gpu, double memory_bound_share) {
  const Seconds ramp = std::min(kernel.time, recorded_gpu.ramp);
  const Seconds time_after_ramp = kernel.time - ramp;
  const double arithmetic_slowdown = arithmetic_time_ratio(kernel.precision, recorded_gpu, target_gpu);
  const double memory_slowdown = recorded_gpu.memory_bandwidth / target_gpu.memory_bandwidth;
  if (!has_known_work(kernel)) {
    KernelTime time{.ramp = ramp,
                    .arithmetic = time_after_ramp * (1 - memory_bound_share) * arithmetic_slowdown,
                    .memory = time_after_ramp * memory_bound_share * memory_slowdown};
    time.busy = time.arithmetic + time.memory;
    return time;
  }
  const Seconds recorded_arithmetic = kernel.flops / recorded_gpu.speed_at(kernel.precision);
  const Seconds recorded_memory = kernel.memory / recorded_gpu.memory_bandwidth;
  const double inefficiency = time_after_ramp / std::max(recorded_arithmetic, recorded_memory);
  KernelTime time{.ramp = ramp,
                  .arithmetic = recorded_arithmetic * arithmetic_slowdown * inefficiency,
                  .memory = recorded_memory * memory_slowdown * inefficiency};
  time.busy = std::max(time.arithmetic, time.memory);
  return time;
}

}  // namespace forerun::model
