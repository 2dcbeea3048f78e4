// The GPU and NCCL benchmarks, and the workload steps that simulate them.
#pragma once

#include "fit/measurement.hpp"

namespace forerun::fit {

struct GpuBenchmark {
  std::string steps;
  int repeats = 1;  // The run's time is divided by this number.
  bool has_size = true;
};

std::vector<std::string> gpu_benchmark_names();

// Returns null if the row is not a GPU or NCCL benchmark.
const GpuBenchmark* gpu_benchmark_of(const Measurement& row);

bool is_of_nccl(const Measurement& row);
bool is_cuda_benchmark(const Measurement& row);

}  // namespace forerun::fit
