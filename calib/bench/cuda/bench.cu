// Measures the first GPU and its links, and prints a measurement table.
// It builds alone: nvcc -O2 -std=c++17 -arch=native bench.cu
// Its one argument is about how many seconds it may take.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels.cuh"

namespace {

using Action = std::function<void()>;
using Timer = std::function<double(int repeats)>;  // returns the seconds per repeat

constexpr int samples = 5;
constexpr int max_repeats = 200;  // a stream queues this many without blocking the host
constexpr int max_rows = 128;
constexpr std::size_t smallest = 1 << 10;
constexpr std::size_t max_copy = 256 << 20;
constexpr std::size_t max_buffer = 1 << 30;
constexpr int overlap_traffic = 32;

void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
}
#define CHECK(call) check(call, #call)

void waive(const char* tests, const char* cause) {
  std::fprintf(stderr, "Waived %s: %s.\n", tests, cause);
}

double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class T>
std::vector<T> fetch(const void* from, std::size_t count) {
  std::vector<T> values(count);
  CHECK(cudaMemcpy(values.data(), from, count * sizeof(T), cudaMemcpyDefault));
  return values;
}

template <class T>
void expect(const std::string& test, const void* at, std::size_t bytes, T wanted) {
  CHECK(cudaDeviceSynchronize());
  for (const T value : fetch<T>(at, bytes / sizeof(T))) {
    if (value != wanted)
      throw std::runtime_error(test + " gave a wrong result: " + std::to_string(value) + " and not " +
                               std::to_string(wanted));
  }
}

char* on_gpu(std::size_t bytes, int filling) {
  void* buffer = nullptr;
  CHECK(cudaMalloc(&buffer, bytes));
  CHECK(cudaMemset(buffer, filling, bytes));
  CHECK(cudaDeviceSynchronize());
  return static_cast<char*>(buffer);
}

char* pinned(std::size_t bytes, int filling) {
  void* buffer = nullptr;
  CHECK(cudaMallocHost(&buffer, bytes));
  std::memset(buffer, filling, bytes);
  return static_cast<char*>(buffer);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

// The buffers and streams last until the process ends. Source buffers are filled with bytes of value 1.
class Bench {
 public:
  explicit Bench(double seconds) : for_each_row_(seconds / max_rows) {
    CHECK(cudaGetDeviceProperties(&device_, 0));
    std::fprintf(stderr, "The GPU is %s.\n", device_.name);
    std::size_t free = 0;
    std::size_t total = 0;
    CHECK(cudaMemGetInfo(&free, &total));
    while (buffer_ > free / 4) buffer_ /= 2;
    if (buffer_ < max_buffer) waive("the largest sizes", "too little of the GPU's memory is free");
    copied_ = std::min(max_copy, buffer_ / 4);
    in_ = on_gpu(buffer_, 1);
    out_ = on_gpu(buffer_, 0);
    host_in_ = pinned(copied_, 1);
    host_out_ = pinned(copied_, 0);
    CHECK(cudaEventCreate(&start_));
    CHECK(cudaEventCreate(&stop_));
  }

  std::string run() {
    launches();
    host_copies();
    peer_copies();
    memory();
    arithmetic("fp64", compute_fp64, 1, 2);
    arithmetic("fp32", compute_fp32, 1, 2);
    arithmetic("fp16", compute_fp16, 16, 2.0 * tile * tile * 16 / device_.warpSize);
    if (device_.major >= 8) {
      arithmetic("tf32", compute_tf32, 8, 2.0 * tile * tile * 8 / device_.warpSize);
    } else {
      waive("cuda.arithmetic_tf32", "the GPU has no TF32");
    }
    allocations();
    overlap();
    return table_;
  }

 private:
  // The first run loads the kernel, and the second says how many repeats fit in the time budget.
  void measure(const std::string& name, double amount, const Timer& timer) {
    timer(1);
    const int repeats =
        static_cast<int>(std::clamp<double>(for_each_row_ / samples / timer(1), 1, max_repeats));
    std::vector<double> times(samples);
    for (double& time : times) time = timer(repeats);
    CHECK(cudaGetLastError());
    std::sort(times.begin(), times.end());
    const double mean = std::accumulate(times.begin(), times.end(), 0.0) / samples;
    double squares = 0;
    for (const double time : times) squares += (time - mean) * (time - mean);
    char results[64];
    std::snprintf(results, sizeof results, ",,,%.6g,%.3g\n", times[samples / 2],
                  std::sqrt(squares / (samples - 1)) / mean);
    table_ += "cuda." + name + ",1,1," + (amount > 0 ? std::to_string(std::llround(amount)) : "") + results;
  }

  // Returns a timer that uses the host's clock.
  static Timer one_by_one(const Action& action) {
    return [=](int repeats) {
      return seconds_of([&] {
               for (int at = 0; at < repeats; ++at) action();
             }) /
             repeats;
    };
  }

  // Returns a timer that uses the GPU's clock. The stream is blocked until all repeats are queued, so that
  // launch time does not count.
  Timer back_to_back(const Action& action) const {
    constexpr long long cycles_for_a_launch = 40'000;
    return [this, action](int repeats) {
      hold_stream<<<1, 1, 0, stream_>>>(cycles_for_a_launch * (repeats + 4));
      CHECK(cudaEventRecord(start_, stream_));
      for (int at = 0; at < repeats; ++at) action();
      CHECK(cudaEventRecord(stop_, stream_));
      CHECK(cudaEventSynchronize(stop_));
      float milliseconds = 0;
      CHECK(cudaEventElapsedTime(&milliseconds, start_, stop_));
      return milliseconds * 1e-3 / repeats;
    };
  }

  void launches() {
    const auto launch = [this] { do_nothing<<<1, 1, 0, stream_>>>(); };
    measure("launch", 0, one_by_one([&] {
              launch();
              CHECK(cudaStreamSynchronize(stream_));
            }));
    measure("launch_queued", 0, [&](int /*repeats*/) {
      const double each = one_by_one(launch)(max_repeats);
      CHECK(cudaStreamSynchronize(stream_));
      return each;
    });
  }

  struct Copy {
    char* to;
    const char* from;
    cudaStream_t stream;
  };

  // Measures the given copies, which run concurrently.
  void copies(const std::string& name, const std::vector<Copy>& all) {
    const std::vector<char> zeros(copied_);
    for (const auto& copy : all) CHECK(cudaMemcpy(copy.to, zeros.data(), copied_, cudaMemcpyDefault));
    CHECK(cudaDeviceSynchronize());
    std::size_t reached = 0;
    for (std::size_t bytes = smallest; bytes <= copied_; bytes *= 4) {
      measure(name, reached = bytes, one_by_one([&] {
                for (const auto& [to, from, stream] : all)
                  CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
                for (const auto& copy : all) CHECK(cudaStreamSynchronize(copy.stream));
              }));
    }
    for (const auto& copy : all) expect<char>("cuda." + name, copy.to, reached, 1);
  }

  void host_copies() {
    const std::vector<char> pageable_in(copied_, 1);
    std::vector<char> pageable_out(copied_);
    copies("copy_to_gpu", {{out_, host_in_, stream_}});
    copies("copy_to_host", {{host_out_, in_, stream_}});
    copies("copy_to_gpu_pageable", {{out_, pageable_in.data(), stream_}});
    copies("copy_to_host_pageable", {{pageable_out.data(), in_, stream_}});
    copies("copy_both_ways", {{out_, host_in_, stream_}, {host_out_, in_, other_stream_}});
  }

  void peer_copies() {
    int count = 0;
    CHECK(cudaGetDeviceCount(&count));
    for (int peer = 1; peer < count; ++peer) {
      int there = 0;
      int back = 0;
      CHECK(cudaDeviceCanAccessPeer(&there, 0, peer));
      CHECK(cudaDeviceCanAccessPeer(&back, peer, 0));
      if (there != 0 && back != 0) return copies_with(peer);
    }
    waive("cuda.copy_peer and cuda.copy_peer_both_ways",
          count > 1 ? "no other GPU has peer access to the first" : "there is only one GPU");
  }

  void copies_with(int peer) {
    CHECK(cudaDeviceEnablePeerAccess(peer, 0));
    CHECK(cudaSetDevice(peer));
    CHECK(cudaDeviceEnablePeerAccess(0, 0));
    char* const peer_in = on_gpu(copied_, 1);
    char* const peer_out = on_gpu(copied_, 0);
    const cudaStream_t peer_stream = new_stream();
    CHECK(cudaSetDevice(0));
    copies("copy_peer", {{peer_out, in_, stream_}});
    copies("copy_peer_both_ways", {{peer_out, in_, stream_}, {out_, peer_in, peer_stream}});
  }

  void launch_increment(std::size_t offset, std::size_t bytes) const {
    const std::size_t count = bytes / sizeof(uint4);
    increment<<<(count + block_threads - 1) / block_threads, block_threads, 0, stream_>>>(
        reinterpret_cast<const uint4*>(in_ + offset), reinterpret_cast<uint4*>(out_ + offset), count);
  }

  // Each pass takes the next part of the buffers, so that none finds its data in the cache.
  void passes(const std::string& name, int counted, std::uint32_t wanted,
              const std::function<void(std::size_t offset, std::size_t bytes)>& pass) {
    CHECK(cudaMemset(out_, 0, buffer_));
    CHECK(cudaDeviceSynchronize());
    std::size_t next = 0;
    for (std::size_t bytes = buffer_; bytes >= smallest * 16; bytes /= 4) {
      measure(name, counted * bytes,
              back_to_back([&] { pass(next, bytes), next = (next + bytes) % buffer_; }));
    }
    expect("cuda." + name, out_, buffer_, wanted);
  }

  void memory() {
    constexpr std::uint32_t ones = 0x01010101;
    passes("memory", 2, ones + 1,
           [&](std::size_t offset, std::size_t bytes) { launch_increment(offset, bytes); });
    passes("copy_within", 1, ones, [&](std::size_t offset, std::size_t bytes) {
      CHECK(cudaMemcpyAsync(out_ + offset, in_ + offset, bytes, cudaMemcpyDeviceToDevice, stream_));
    });
  }

  // In one round, each chain of each thread grows by `step` and takes `flops`.
  void arithmetic(const std::string& precision, void (*kernel)(float*, int, float), int step, double flops) {
    // Whole waves, whether 1 to 4, 6 or 8 blocks fit on a multiprocessor.
    const int blocks = 24 * device_.multiProcessorCount;
    const std::size_t threads = std::size_t{block_threads} * blocks;
    const auto name = "arithmetic_" + precision;
    if (threads * sizeof(float) > buffer_)
      return waive(name.c_str(), "too little of the GPU's memory is free");
    for (const int rounds : {16, 256, 4096}) {
      measure(name, flops * chains * rounds * threads, back_to_back([&] {
                kernel<<<blocks, block_threads, 0, stream_>>>(reinterpret_cast<float*>(out_), rounds, 1);
              }));
      expect<float>("cuda." + name, out_, threads * sizeof(float),
                    chains * rounds * step + chains * (chains - 1) / 2);
    }
  }

  void allocations() {
    for (std::size_t bytes = buffer_; bytes >= smallest; bytes /= 16) {
      measure("allocate", bytes, one_by_one([&] {
                void* block = nullptr;
                CHECK(cudaMalloc(&block, bytes));
                CHECK(cudaFree(block));
              }));
    }
  }

  // The copy writes to the half of the buffer that the kernel does not use.
  void overlap() {
    for (std::size_t bytes = buffer_ / overlap_traffic; bytes >= buffer_ / overlap_traffic / 16 && bytes > 0;
         bytes /= 4) {
      measure("overlap", bytes, one_by_one([&] {
                launch_increment(0, bytes * overlap_traffic / 2);
                CHECK(cudaMemcpyAsync(out_ + buffer_ / 2, host_in_, bytes, cudaMemcpyHostToDevice,
                                      other_stream_));
                CHECK(cudaDeviceSynchronize());
              }));
    }
  }

  double for_each_row_;
  cudaDeviceProp device_{};
  std::size_t buffer_ = max_buffer;
  std::size_t copied_ = 0;
  char* in_ = nullptr;
  char* out_ = nullptr;
  char* host_in_ = nullptr;
  char* host_out_ = nullptr;
  cudaStream_t stream_ = new_stream();
  cudaStream_t other_stream_ = new_stream();
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  std::string table_ = "benchmark,nodes,ranks,bytes,stripe_count,stripe_size,time_s,spread\n";
};

}  // namespace

// The table is printed whole or not at all.
int main(int count, char** arguments) try {
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess || devices == 0)
    throw std::runtime_error(std::string("there is no CUDA device to measure (") +
                             cudaGetErrorString(status) + ")");
  std::fputs(Bench(count > 1 ? std::atof(arguments[1]) : 60).run().c_str(), stdout);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
