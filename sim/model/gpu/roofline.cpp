#include "model/gpu/roofline.hpp"

#include <algorithm>

namespace forerun::model {
namespace {

// A GPU that lacks a precision uses the next wider one. If either GPU has no rates by precision, only their
// base speeds are compared.
double slowdown_of_arithmetic(Precision stated, const GpuRates& recorded_gpu, const GpuRates& target_gpu) {
  const auto precision = stated == Precision::unstated ? Precision::fp32 : stated;
  if (recorded_gpu.rated(precision) == Precision::unstated ||
      target_gpu.rated(precision) == Precision::unstated)
    return recorded_gpu.speed / target_gpu.speed;
  return recorded_gpu.speed_at(precision) / target_gpu.speed_at(precision);
}

}  // namespace

KernelTime predict_kernel_time(const op::Kernel& kernel, const GpuSpec& gpu) {
  if (kernel.is_recorded) return {.given = kernel.time, .busy = kernel.time};
  const Seconds arithmetic = kernel.flops / gpu.rates().speed_at(kernel.precision) /
                             gpu.arithmetic_efficiency.at(static_cast<std::size_t>(kernel.precision));
  const Seconds memory = kernel.memory / gpu.memory_bandwidth / gpu.memory_efficiency;
  return {has_known_work(kernel) ? gpu.ramp : Seconds(), kernel.time, arithmetic, memory,
          kernel.time + std::max(arithmetic, memory)};
}

KernelTime rescale_kernel_time(const op::Kernel& kernel, const GpuRates& recorded_gpu,
                               const GpuRates& target_gpu, double memory_share) {
  const Seconds ramp = std::min(kernel.time, recorded_gpu.ramp);
  const Seconds work = kernel.time - ramp;
  const double arithmetic = slowdown_of_arithmetic(kernel.precision, recorded_gpu, target_gpu);
  const double memory = recorded_gpu.memory_bandwidth / target_gpu.memory_bandwidth;
  if (!has_known_work(kernel)) {
    KernelTime time{.ramp = ramp,
                    .arithmetic = work * (1 - memory_share) * arithmetic,
                    .memory = work * memory_share * memory};
    time.busy = time.arithmetic + time.memory;
    return time;
  }
  const Seconds in_cores = kernel.flops / recorded_gpu.speed_at(kernel.precision);
  const Seconds in_memory = kernel.memory / recorded_gpu.memory_bandwidth;
  const double inefficiency = work / std::max(in_cores, in_memory);
  KernelTime time{.ramp = ramp,
                  .arithmetic = in_cores * arithmetic * inefficiency,
                  .memory = in_memory * memory * inefficiency};
  time.busy = std::max(time.arithmetic, time.memory);
  return time;
}

}  // namespace forerun::model
