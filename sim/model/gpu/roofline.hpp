// A kernel's time by the roofline model (Williams, Waterman and Patterson, 2009), with Hockney's start-up
// term:
//   ramp + max(flops / speed at its precision, bytes / memory bandwidth), each rate times its efficiency
// A recorded kernel keeps its efficiency, so its time after the ramp scales as its roofline time does. If its
// flops and bytes are unknown, an assumed share scales with memory bandwidth and the rest with arithmetic
// speed. Caches are not modelled.
#pragma once

#include "ops/operation.hpp"
#include "platform/nodes.hpp"

namespace forerun::model {

struct KernelTime {
  Seconds ramp;
  Seconds given;
  Seconds arithmetic;
  Seconds memory;
  Seconds busy;  // the time after the ramp
};

KernelTime predict_kernel_time(const op::Kernel& kernel, const GpuSpec& gpu);

inline bool has_known_work(const op::Kernel& kernel) {
  return kernel.flops > Flops() || kernel.memory > Bytes();
}

KernelTime rescale_kernel_time(const op::Kernel& kernel, const GpuRates& recorded_gpu,
                               const GpuRates& target_gpu, double memory_share);

}  // namespace forerun::model
