// A kernel's time, after Williams, Waterman and Patterson (2009), with Hockney's start-up for small kernels:
//   ramp + max(flops / speed at its precision, bytes / memory bandwidth), each rate times its efficiency
// A recorded kernel keeps its efficiency: the time beyond the ramp scales as its roofline does. Where its
// work is unknown, a share of it scales as memory does and the rest as arithmetic. Caches are not modelled.
#pragma once

#include "ops/operation.hpp"
#include "platform/nodes.hpp"

namespace forerun::model {

struct KernelTime {
  Seconds ramp;
  Seconds given;
  Seconds arithmetic;
  Seconds memory;
  Seconds busy;  // after the ramp
};

KernelTime time_of(const op::Kernel& kernel, const GpuSpec& gpu);

inline bool has_known_work(const op::Kernel& kernel) {
  return kernel.flops > Flops() || kernel.memory > Bytes();
}

KernelTime scaled_time_of(const op::Kernel& kernel, const GpuRates& then, const GpuRates& now,
                          double memory_share);

}  // namespace forerun::model
