// The costs that a program's framework and libraries add to GPU work.
#pragma once

#include "config/section.hpp"
#include "ops/gpu_operations.hpp"
#include "platform/gpu_datasheet.hpp"

namespace forerun::model {

struct GpuSoftware {
  Seconds kernel_launch;
  Seconds nccl_launch;
  double gemm_speed = 1;
  double fp8_gemm_speed = 1;
  double attention_speed = 1;
  double blackwell_speed = 1;
  bool has_ampere_attention = false;

  // The factor on the time that the GPU's model gives the kernel.
  double slowdown(const op::Kernel& kernel, const GpuDatasheet& gpu) const;
};

// Both use the keys under `gpu_software`.
GpuSoftware read_gpu_software(const Section& section);
std::vector<Declaration> gpu_software_parameters();

}  // namespace forerun::model
