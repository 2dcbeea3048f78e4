// A time that a step cannot beat, with which a search skips layouts without simulating them.
#pragma once

#include "model/gpu/gpu_software.hpp"
#include "model/gpu/kernel_time.hpp"
#include "workload/transformer/setup.hpp"

namespace forerun::workload::transformer {

// Each stage waits for the first micro-batch to reach it, runs all its passes, and then waits for the last
// micro-batch to return. A pass takes at least the time of its kernels, and of the collectives that they wait
// for at the full rate of the GPU's fastest link.
class StepBound {
 public:
  StepBound(const GpuSpec& gpu, const model::GpuSoftware& software, model::GpuLoad load);

  Seconds of(const Setup& setup);

 private:
  model::KernelTimer timer_;
  model::GpuSoftware software_;
  Bandwidth link_;
};

}  // namespace forerun::workload::transformer
