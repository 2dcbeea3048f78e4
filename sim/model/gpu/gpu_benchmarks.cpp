#include "model/gpu/gpu_benchmarks.hpp"

#include <algorithm>
#include <map>

#include "model/gpu/kernel_time.hpp"

namespace forerun::model {
namespace {

// This many queued kernels make the latency of the first launch negligible.
constexpr int queued_kernels = 200;

const std::map<std::string, GpuBenchmark, std::less<>>& all_gpu_benchmarks() {
  static const auto table = [] {
    const auto copy = [](const std::string& rest) { return "{ copy: { bytes: bytes, to: " + rest + " } }"; };
    const auto kernel = [](const std::string& work) { return "{ kernel: { " + work + " } }"; };
    const auto queued = [&](const std::string& work) {
      return GpuBenchmark{
          .steps = kernel(work + ", stream: 0"), .repeats = queued_kernels, .excludes_launches = true};
    };
    std::map<std::string, GpuBenchmark, std::less<>> benchmarks{
        {"nccl.sendrecv",
         {"nccl_sendrecv: { to: (rank + 1) % ranks, from: (rank + ranks - 1) % ranks, bytes: bytes }"}},
        {"cuda.launch", {kernel("bytes: 1"), 1, false}},
        {"cuda.launch_queued", {kernel("time: 0, stream: 0"), queued_kernels, false}},
        {"cuda.copy_to_gpu", {copy("gpu")}},
        {"cuda.copy_to_host", {copy("host")}},
        {"cuda.copy_to_gpu_pageable", {copy("gpu, memory: pageable")}},
        {"cuda.copy_to_host_pageable", {copy("host, memory: pageable")}},
        {"cuda.copy_both_ways", {copy("gpu, stream: 0") + ", " + copy("host")}},
        {"cuda.copy_peer", {copy("peer, gpu: (rank + 1) % max(ranks, 2)")}},
        // Each direction has its own link, so the time equals that of one direction.
        {"cuda.copy_peer_both_ways", {copy("peer, gpu: (rank + 1) % max(ranks, 2)")}},
        {"cuda.copy_within", queued("bytes: 2 * bytes")},
        {"cuda.memory", queued("bytes: bytes")},
        {"cuda.allocate", {"{ gpu_alloc: { name: one, bytes: bytes } }, { gpu_free: { name: one } }"}},
        {"cuda.overlap", {kernel("bytes: 32 * bytes, stream: 0") + ", " + copy("gpu")}}};
    for (const std::string name : {"allreduce", "allgather", "reduce_scatter", "alltoall", "bcast", "reduce"})
      benchmarks["nccl." + name] = {"nccl_" + name + ": { bytes: bytes }"};
    for (const std::string name : {"fp64", "fp32", "tf32", "fp16", "fp8", "fp4"})
      benchmarks["cuda.arithmetic_" + name] = queued("flops: bytes, precision: " + name);
    for (const std::string name : {"gemm", "gemm_sustained", "attention", "attention_backward"})
      benchmarks["cuda." + name] = {.has_size = false};
    return benchmarks;
  }();
  return table;
}

}  // namespace

std::vector<std::string> gpu_benchmark_names() {
  std::vector<std::string> names;
  for (const auto& [name, benchmark] : all_gpu_benchmarks()) names.push_back(name);
  return names;
}

const GpuBenchmark* gpu_benchmark_of(const Measurement& row) {
  const auto found = all_gpu_benchmarks().find(row.benchmark);
  return found == all_gpu_benchmarks().end() || !row.workload.empty() ? nullptr : &found->second;
}

Seconds time_of_shaped_benchmark(const Measurement& row, const GpuSpec& gpu) {
  op::Kernel kernel{.precision = row.precision};
  kernel.set_shape(row.shape);
  const auto load = row.benchmark == "cuda.gemm_sustained" ? GpuLoad::sustained : GpuLoad::burst;
  return time_of_work(kernel, {gpu.datasheet, gpu.costs, load}).total();
}

bool is_nccl_benchmark(const Measurement& row) {
  return gpu_benchmark_of(row) != nullptr && row.benchmark.starts_with("nccl.");
}

bool is_cuda_benchmark(const Measurement& row) {
  return gpu_benchmark_of(row) != nullptr && !is_nccl_benchmark(row);
}

bool mentions(const Measurement& row, std::initializer_list<std::string_view> words) {
  return gpu_benchmark_of(row) != nullptr && std::ranges::any_of(words, [&](std::string_view word) {
           return row.benchmark.find(word) != std::string::npos;
         });
}

}  // namespace forerun::model
