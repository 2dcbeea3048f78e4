// The benchmarks of GPUs and NCCL, and the steps that stand for them.
#pragma once

#include "fit/measurement.hpp"

namespace forerun::fit {

struct GpuBenchmark {
  std::string steps;
  int repeats = 1;  // by which to divide their time
  bool has_size = true;
};

std::vector<std::string> gpu_benchmark_names();

// Null for a row of anything else.
const GpuBenchmark* gpu_benchmark_of(const Measurement& row);

bool is_of_nccl(const Measurement& row);
bool is_of_cuda(const Measurement& row);

}  // namespace forerun::fit
