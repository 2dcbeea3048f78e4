// The GPU and NCCL benchmarks, and the workload steps that simulate them.
#pragma once

#include "result/measurement.hpp"

namespace forerun::model {

struct GpuBenchmark {
  std::string steps;
  int repeats = 1;  // The run's time is divided by this number.
  bool has_size = true;
};

std::vector<std::string> gpu_benchmark_names();

// Returns null if the row is not a GPU or NCCL benchmark.
const GpuBenchmark* gpu_benchmark_of(const Measurement& row);

bool is_nccl_benchmark(const Measurement& row);
bool is_cuda_benchmark(const Measurement& row);
// Whether the row is a GPU or NCCL benchmark whose name contains one of the words.
bool mentions(const Measurement& row, std::initializer_list<std::string_view> words);

}  // namespace forerun::model
