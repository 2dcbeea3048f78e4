// A kernel's time by the roofline model (Williams, Waterman and Patterson, 2009), plus a fixed start-up
// time, the ramp, as in Hockney's model:
//   ramp + max(flops / speed at the kernel's precision, bytes / memory bandwidth)
// Each of the two peak rates is multiplied by the GPU's efficiency for that rate. Caches are not modelled.
#pragma once

#include "ops/operation.hpp"
#include "platform/nodes.hpp"

namespace forerun::model {

struct KernelTime {
  Seconds ramp;        // the start-up time
  Seconds stated;      // the duration that the workload states or the trace recorded
  Seconds arithmetic;  // the time for the kernel's flops
  Seconds memory;      // the time for the kernel's memory traffic
  Seconds busy;        // the time after the ramp, which combines the three times above
};

// Returns the kernel's time on this GPU. A recorded kernel keeps its recorded duration.
KernelTime predict_kernel_time(const op::Kernel& kernel, const GpuSpec& gpu);

inline bool has_known_work(const op::Kernel& kernel) {
  return kernel.flops > Flops() || kernel.memory > Bytes();
}

// Converts a recorded kernel's time to another GPU. The kernel is assumed to reach the same fraction of the
// roofline on both GPUs, and its ramp is unchanged. If its flops and bytes are unknown, the fraction
// `memory_bound_share` of the time scales with memory bandwidth, and the rest scales with arithmetic speed.
KernelTime rescale_kernel_time(const op::Kernel& kernel, const GpuRates& recorded_gpu,
                               const GpuRates& target_gpu, double memory_bound_share);

}  // namespace forerun::model
