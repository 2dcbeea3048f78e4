// The GPU and NCCL benchmarks, and the workload steps that simulate them.
#pragma once

#include "platform/gpu_spec.hpp"
#include "result/measurement.hpp"

namespace forerun::model {

struct GpuBenchmark {
  std::string steps;  // empty for a benchmark that has a shape
  int repeats = 1;    // The run's time is divided by this number.
  bool has_size = true;
  bool excludes_launches = false;  // The work is queued before the clock starts.
};

std::vector<std::string> gpu_benchmark_names();

// Returns null if the row is not a GPU or NCCL benchmark.
const GpuBenchmark* gpu_benchmark_of(const Measurement& row);

// The time of one call of a benchmark that has a shape. Such calls run back to back on one GPU, so they need
// no simulation.
Seconds time_of_shaped_benchmark(const Measurement& row, const GpuSpec& gpu);

bool is_nccl_benchmark(const Measurement& row);
bool is_cuda_benchmark(const Measurement& row);
// Whether the row is a GPU or NCCL benchmark whose name contains one of the words.
bool mentions(const Measurement& row, std::initializer_list<std::string_view> words);

}  // namespace forerun::model
